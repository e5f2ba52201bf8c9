// One thread calls a kernel over and over, while another makes the JVM handle its own SIGSEGVs.
public class Neighbor {
  static native int addTwenty();

  static volatile int calls;
  static volatile boolean done, wrong;

  // Once compiled, this finds a null by faulting on it.
  static int length(String text) {
    try {
      return text.length();
    } catch (NullPointerException error) {
      return -1;
    }
  }

  public static void main(String[] arguments) throws Exception {
    System.load(arguments[0]);
    Thread caller = new Thread(() -> {
      while (!done)
        wrong |= addTwenty() != 20 * ++calls;
    });
    caller.start();
    while (calls == 0)
      Thread.onSpinWait();
    long sum = 0;
    for (int i = 1; i <= 20_000_000; i++) {
      sum += length(i % 1_000_000 == 0 ? null : "abc");
    }
    done = true;
    caller.join();
    System.out.println("sum " + sum + ", kernel " + (wrong ? "wrong" : "right"));
  }
}
