import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/** One task's view of a mapped file, which outlives a killed worker. bench/rebalance/storm-ledger.ts has the layout. */
final class Ledger {
  static final int TASKS = 4;
  private static final int LINE_BYTES = 128;
  private static final int MARKS_AT = (1 + TASKS) * LINE_BYTES;
  private static final int COUNTED = 0;
  private static final int LOST = 8;
  private static final int EXECUTOR = 16;

  private final MappedByteBuffer file;
  private final long originMs;
  private final int at;
  private long counted;

  /** `remembered` is the sum of the counts that the task has as it starts. `executor` tells its thread from the others. */
  Ledger(String path, int taskIndex, long remembered, long executor) {
    try (FileChannel channel = FileChannel.open(Path.of(path), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      file = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    file.order(ByteOrder.LITTLE_ENDIAN);
    originMs = file.getLong(0);
    at = (1 + taskIndex) * LINE_BYTES;
    counted = file.getLong(at + COUNTED);
    file.putLong(at + LOST, counted - remembered);
    file.putLong(at + EXECUTOR, executor);
  }

  void noteTuple() {
    file.putLong(at + COUNTED, ++counted);
    int mark = MARKS_AT + (int) (System.currentTimeMillis() - originMs);
    if (file.get(mark) == 0) file.put(mark, (byte) 1);
  }
}
