import com.lmax.disruptor.AlertException;
import com.lmax.disruptor.BatchEventProcessor;
import com.lmax.disruptor.BatchEventProcessorBuilder;
import com.lmax.disruptor.BlockingWaitStrategy;
import com.lmax.disruptor.BusySpinWaitStrategy;
import com.lmax.disruptor.EventHandler;
import com.lmax.disruptor.RingBuffer;
import com.lmax.disruptor.Sequence;
import com.lmax.disruptor.SequenceBarrier;
import com.lmax.disruptor.TimeoutException;
import com.lmax.disruptor.WaitStrategy;
import com.lmax.disruptor.YieldingWaitStrategy;
import com.lmax.disruptor.dsl.ProducerType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongUnaryOperator;
import java.util.stream.Collectors;

/** The twin of ring-trial.cc, over the LMAX Disruptor. */
public final class RingTrial {
  private static final int EVENTS = 1 << 16;
  private static final int EVENTS_PER_CLOCK_READ = 1024;
  private static final long END = -100;

  private static final class Event {
    long value;
  }

  private static class Consumer implements EventHandler<Event> {
    /** The middle of an array, so that it has a cache line to itself. */
    private static final int SUM = 16;

    private final long[] cells = new long[2 * SUM];
    BatchEventProcessor<Event> processor;
    int endsToCome = 1;

    @Override
    public void onEvent(Event event, long sequence, boolean endsBatch) {
      if (event.value >= 0) cells[SUM] += event.value;
      else if (--endsToCome == 0) processor.halt();
    }
  }

  private static final class Stage extends Consumer {
    @Override
    public void onEvent(Event event, long sequence, boolean endsBatch) {
      super.onEvent(event, sequence, endsBatch);
      event.value++;
    }
  }

  private static final class Speaker extends Consumer {
    private final RingBuffer<Event> to;
    private final LongUnaryOperator answer;

    Speaker(RingBuffer<Event> to, LongUnaryOperator answer) {
      this.to = to;
      this.answer = answer;
    }

    @Override
    public void onEvent(Event event, long sequence, boolean endsBatch) {
      super.onEvent(event, sequence, endsBatch);
      if (event.value < 0) return;
      long value = answer.applyAsLong(event.value);
      send(to, value);
      if (value < 0) processor.halt();
    }
  }

  /** Spins as native/test/blocking_waiter.h does. */
  private static final class HeadStartWaitStrategy implements WaitStrategy {
    private static final long HEAD_START_NS = 2000;

    private final WaitStrategy spin = new BusySpinWaitStrategy();

    @Override
    public long waitFor(long sequence, Sequence cursor, Sequence dependent, SequenceBarrier barrier)
        throws AlertException, InterruptedException, TimeoutException {
      if (dependent.get() >= sequence) {
        for (long until = System.nanoTime() + HEAD_START_NS; System.nanoTime() < until; ) {}
      }
      return spin.waitFor(sequence, cursor, dependent, barrier);
    }

    @Override
    public void signalAllWhenBlocking() {}
  }

  private final List<Runnable> jobs = new ArrayList<>();
  private final List<Consumer> consumers = new ArrayList<>();
  private final String wait;
  private final int batch;
  private long[] produced = new long[1];
  private long deadline;

  private RingTrial(String shape, String wait, int batch) {
    this.wait = wait;
    this.batch = batch;
    switch (shape) {
      case "one-to-one" -> stream(1, 1, false);
      case "pipeline" -> stream(1, 3, true);
      case "multicast" -> stream(1, 3, false);
      case "several-producers" -> stream(3, 1, false);
      case "round-trip" -> roundTrips();
      default -> throw new IllegalArgumentException("There is no shape " + shape);
    }
  }

  public static void main(String[] args) throws InterruptedException {
    for (int at = 3; at < args.length; at++) {
      RingTrial trial = new RingTrial(args[0], args[1], Integer.parseInt(args[2]));
      long elapsed = trial.run(Long.parseLong(args[at]));
      if (at + 1 < args.length) continue;
      printLine(elapsed);
      printLine(trial.produced);
      printLine(trial.consumers.stream().mapToLong(consumer -> consumer.cells[Consumer.SUM]).toArray());
    }
  }

  private long run(long milliseconds) throws InterruptedException {
    List<Thread> threads = jobs.stream().map(Thread::new).toList();
    // It moves the events to where they will stay, side by side.
    System.gc();
    long start = System.nanoTime();
    deadline = start + milliseconds * 1_000_000;
    threads.forEach(Thread::start);
    for (Thread thread : threads) thread.join();
    return System.nanoTime() - start;
  }

  private void stream(int producers, int readers, boolean isPipeline) {
    RingBuffer<Event> ring = newRing(producers);
    Sequence[] leader = {};
    for (int index = 0; index < readers; index++) {
      Consumer consumer = isPipeline ? new Stage() : new Consumer();
      consumer.endsToCome = producers;
      Sequence sequence = attach(consumer, ring, leader);
      if (isPipeline) leader = new Sequence[] {sequence};
      if (!isPipeline || index == readers - 1) ring.addGatingSequences(sequence);
    }
    produced = new long[producers];
    for (int index = 0; index < producers; index++) {
      int producer = index;
      jobs.add(() -> produced[producer] = produce(ring));
    }
  }

  private void roundTrips() {
    RingBuffer<Event> there = newRing(1);
    RingBuffer<Event> back = newRing(1);
    there.addGatingSequences(attach(new Speaker(back, value -> value), there));
    back.addGatingSequences(attach(new Speaker(there, value -> {
      if (++value % EVENTS_PER_CLOCK_READ != 0 || System.nanoTime() < deadline) return value;
      produced[0] = value;
      return END;
    }), back));
    send(there, 0);
  }

  private Sequence attach(Consumer consumer, RingBuffer<Event> ring, Sequence... leaders) {
    consumer.processor = new BatchEventProcessorBuilder().build(ring, ring.newBarrier(leaders), consumer);
    consumers.add(consumer);
    jobs.add(consumer.processor);
    return consumer.processor.getSequence();
  }

  private RingBuffer<Event> newRing(int producers) {
    WaitStrategy strategy = switch (wait) {
      case "busy-spin" -> new BusySpinWaitStrategy();
      case "yielding" -> new YieldingWaitStrategy();
      case "blocking" -> new BlockingWaitStrategy();
      case "head-start" -> new HeadStartWaitStrategy();
      default -> throw new IllegalArgumentException("There is no wait strategy " + wait);
    };
    return RingBuffer.create(producers > 1 ? ProducerType.MULTI : ProducerType.SINGLE, Event::new, EVENTS, strategy);
  }

  private long produce(RingBuffer<Event> ring) {
    long next = 0;
    for (; System.nanoTime() < deadline; next += EVENTS_PER_CLOCK_READ) {
      if (batch == 1) sendSingly(ring, next);
      else sendInBatches(ring, next);
    }
    send(ring, END);
    return next;
  }

  private static void sendSingly(RingBuffer<Event> ring, long first) {
    for (int index = 0; index < EVENTS_PER_CLOCK_READ; index++) send(ring, first + index);
  }

  private void sendInBatches(RingBuffer<Event> ring, long first) {
    for (int sent = 0; sent < EVENTS_PER_CLOCK_READ; sent += batch) {
      long last = ring.next(batch);
      long start = last - batch + 1;
      for (int index = 0; index < batch; index++) ring.get(start + index).value = first + sent + index;
      ring.publish(start, last);
    }
  }

  private static void send(RingBuffer<Event> ring, long value) {
    long sequence = ring.next();
    ring.get(sequence).value = value;
    ring.publish(sequence);
  }

  private static void printLine(long... values) {
    System.out.println(Arrays.stream(values).mapToObj(Long::toString).collect(Collectors.joining(" ")));
  }
}
