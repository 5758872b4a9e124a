import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** Formats a broker's storage if that is new, and runs the broker until standard input ends. */
public final class Broker {
  private static final String CLUSTER_ID = "d2F0ZXJzcG91dC1rYWZrYQ";

  /** The arguments are the file of properties, and two SCRAM users. */
  public static void main(String[] args) throws Exception {
    Thread watch = new Thread(Broker::exitWithParent);
    watch.setDaemon(true);
    watch.start();
    KafkaConfig config = KafkaConfig.fromProps(Utils.loadProps(args[0]), false);
    if (!Files.exists(Path.of(config.getList("log.dirs").getFirst(), "meta.properties"))) {
      String[] words = {
        "format", "--cluster-id", CLUSTER_ID, "--config", args[0], "--add-scram", args[1], "--add-scram", args[2]
      };
      if (StorageTool.execute(words, System.err) != 0) System.exit(1);
    }
    KafkaRaftServer server = new KafkaRaftServer(config, Time.SYSTEM);
    server.startup();
    System.out.println("ready");
    server.awaitShutdown();
  }

  private static void exitWithParent() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException ended) {
      // That is an end too.
    }
    Runtime.getRuntime().halt(0);
  }
}
