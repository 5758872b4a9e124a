/** The twin of schedule.ts. */
final class Schedule {
  private final int firstId;
  private final double startMs;
  private final double perMs;
  private final int firstTimedId;
  private final int endTimedId;
  private final int stride;
  private double dueBelow;

  Schedule(String[] words) {
    firstId = Integer.parseInt(words[0]);
    startMs = Double.parseDouble(words[1]);
    perMs = Double.parseDouble(words[2]);
    firstTimedId = Integer.parseInt(words[3]);
    endTimedId = Integer.parseInt(words[4]);
    stride = Integer.parseInt(words[5]);
  }

  static Schedule flatOut() {
    return new Schedule("0 0 Infinity 0 0 1".split(" "));
  }

  static double nowMs() {
    return System.nanoTime() / 1e6;
  }

  boolean isDue(int id) {
    if (id >= dueBelow) dueBelow = firstId + (nowMs() - startMs) * perMs;
    return id < dueBelow;
  }

  boolean isTimed(int id) {
    return id < endTimedId && id >= firstTimedId && id % stride == 0;
  }

  double msSinceDue(int id) {
    return nowMs() - startMs - (id - firstId) / perMs;
  }
}
