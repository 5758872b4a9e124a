import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.Socket;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.storm.daemon.nimbus.Nimbus;
import org.apache.storm.daemon.supervisor.Supervisor;
import org.apache.storm.generated.KillOptions;
import org.apache.storm.generated.Nimbus.Iface;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;
import org.apache.storm.zookeeper.Zookeeper;

/**
 * ZooKeeper, Nimbus and a supervisor in one JVM, which loads their classes once.
 * It prints "ready". Then each line of input names a topology to kill, and is answered with "killed" or the reason why not.
 */
public final class Daemons {
  private static final int ZOOKEEPER_PORT = 2181;
  private static final int NIMBUS_PORT = 6627;
  private static final int SUPERVISOR_PORT = 6628;
  private static final long PATIENCE_NS = 180_000_000_000L;

  private interface Main {
    void run(String[] args) throws Exception;
  }

  public static void main(String[] args) throws Exception {
    Utils.setupDefaultUncaughtExceptionHandler();
    try {
      System.setProperty("zookeeper.forceSync", "no");
      Zookeeper.mkInprocessZookeeper(args[0], ZOOKEEPER_PORT);
      launch(Nimbus::main, NIMBUS_PORT);
      launch(Supervisor::main, SUPERVISOR_PORT);
      Map<String, Object> config = Utils.readStormConfig();
      await("a leader with a supervisor", () -> {
        try (NimbusClient client = NimbusClient.Builder.withConf(config).build()) {
          return client.getClient().getClusterInfo().get_supervisors_size() > 0;
        }
      });
      System.out.println("ready");
      BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
      for (String name; (name = input.readLine()) != null; ) System.out.println(kill(config, name));
    } catch (Throwable error) {
      error.printStackTrace();
    }
    Runtime.getRuntime().halt(1);
  }

  private static void launch(Main main, int port) throws Exception {
    new Thread(() -> {
      try {
        main.run(new String[0]);
      } catch (Throwable error) {
        error.printStackTrace();
        Runtime.getRuntime().halt(1);
      }
    }).start();
    await("port " + port, () -> {
      new Socket("localhost", port).close();
      return true;
    });
  }

  private static String kill(Map<String, Object> config, String name) {
    try (NimbusClient client = NimbusClient.Builder.withConf(config).build()) {
      Iface nimbus = client.getClient();
      String id = nimbus.getTopologySummaryByName(name).get_id();
      KillOptions atOnce = new KillOptions();
      atOnce.set_wait_secs(0);
      nimbus.killTopologyWithOpts(name, atOnce);
      await("the end of " + id, () -> nimbus.isTopologyNameAllowed(name) && !hasProcess(id));
      return "killed";
    } catch (Exception error) {
      return error.toString().replace('\n', ' ');
    }
  }

  /** A worker's command line holds its topology's id. */
  private static boolean hasProcess(String id) {
    return ProcessHandle.allProcesses().anyMatch(process -> process.info().commandLine().orElse("").contains(id));
  }

  /** An exception counts as "not yet". */
  private static void await(String what, Callable<Boolean> isThere) throws InterruptedException {
    Exception last = null;
    for (long start = System.nanoTime(); System.nanoTime() - start < PATIENCE_NS; Thread.sleep(100)) {
      try {
        if (isThere.call()) return;
      } catch (Exception error) {
        last = error;
      }
    }
    throw new IllegalStateException("Gave up waiting for " + what, last);
  }
}
