package recspan.internal;

import java.util.List;
import java.util.function.Function;

/** The native library adds its tasks to this, and then has them run. */
final class Scheduler {
  private final Plan plan = new Plan();
  private final Function<Plan, List<byte[]>> runTasks;

  Scheduler(Function<Plan, List<byte[]>> runTasks) {
    this.runTasks = runTasks;
  }

  void add(byte[] task, String[] hosts) {
    plan.add(task, hosts);
  }

  byte[][] run() {
    return runTasks.apply(plan).toArray(new byte[0][]);
  }
}
