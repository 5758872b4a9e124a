import org.apache.storm.generated.DRPCExecutionException;
import org.apache.storm.utils.DRPCClient;
import org.apache.storm.utils.Utils;

/** Ask PORT makes three calls on one connection, and prints what came of each. */
public final class Ask {
  public static void main(String[] args) throws Exception {
    try (DRPCClient client = new DRPCClient(Utils.readStormConfig(), "127.0.0.1", Integer.parseInt(args[0]))) {
      for (String function : new String[] {"fail", "absent", "exclaim"}) {
        try {
          System.out.println("answer " + client.execute(function, "hé 🌊"));
        } catch (DRPCExecutionException error) {
          System.out.println("error " + error.get_type() + " " + error.get_msg());
        }
      }
    }
  }
}
