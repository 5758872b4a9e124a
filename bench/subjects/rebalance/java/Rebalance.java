import org.apache.storm.generated.RebalanceOptions;
import org.apache.storm.utils.NimbusClient;
import org.apache.storm.utils.Utils;

/** Rebalance NAME does what `storm rebalance NAME -w 0 -e count=4` does, and prints when it asked, in ms since 1970. */
public final class Rebalance {
  public static void main(String[] args) throws Exception {
    RebalanceOptions options = new RebalanceOptions();
    options.set_wait_secs(0);
    options.put_to_num_executors("count", Ledger.TASKS);
    try (NimbusClient client = NimbusClient.Builder.withConf(Utils.readStormConfig()).build()) {
      long askedAtMs = System.currentTimeMillis();
      client.getClient().rebalance(args[0], options);
      System.out.println(askedAtMs);
    }
  }
}
