import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** Kafka's own client, driven by lines of JSON: {id, call, …} in, and {id, result} or {id, error} out. */
public final class Client {
  static final ObjectMapper JSON = new ObjectMapper();

  public static void main(String[] args) throws Exception {
    Cluster cluster = new Cluster(args[0]);
    PrintStream replies = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = requests.readLine()) != null; ) {
      JsonNode request = JSON.readTree(line);
      new Thread(() -> replies.println(answer(cluster, request))).start();
    }
    Runtime.getRuntime().halt(0);
  }

  private static JsonNode answer(Cluster cluster, JsonNode request) {
    Map<String, Object> reply = new HashMap<>(Map.of("id", request.get("id")));
    try {
      reply.put("result", call(cluster, request));
    } catch (Throwable error) {
      reply.put("error", error.toString());
    }
    return JSON.valueToTree(reply);
  }

  private static Object call(Cluster cluster, JsonNode request) throws Exception {
    String topic = request.path("topic").asText();
    String group = request.path("group").asText(null);
    int count = request.path("count").asInt();
    double perSecond = request.path("perSecond").asDouble(Double.POSITIVE_INFINITY);
    return switch (request.get("call").asText()) {
      case "create" -> cluster.create(topic, count, request.get("replicas").shortValue(), request.get("config"));
      case "grow" -> cluster.grow(topic, count);
      case "delete" -> cluster.delete(Cluster.strings(request.get("topics")));
      case "deleteBefore" -> cluster.deleteBefore(topic, request.get("offset").asLong());
      case "size" -> cluster.size(Cluster.strings(request.get("topics")));
      case "committed" -> cluster.committed(group, topic);
      case "write" -> Records.write(cluster, topic, request.get("batches"), request.get("config"));
      case "read" -> Records.read(cluster, topic);
      case "readAsMember" -> Records.readAsMember(cluster, topic, group, count);
      case "writeOrders" -> Orders.write(cluster, topic, request.path("from").asInt(), count, perSecond);
      case "auditOrders" -> new Audit(cluster, topic, count).run(request.get("outputs").asText(), group);
      case "timeOrders" -> Orders.time(cluster, topic, count, perSecond);
      default -> throw new IllegalArgumentException("No such call: " + request);
    };
  }
}
