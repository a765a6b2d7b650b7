package recspan.spark;

import java.io.IOException;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.Partitioner;
import org.apache.spark.TaskContext;
import org.apache.spark.TaskKilledException;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.util.SerializableConfiguration;
import org.apache.spark.util.TaskCompletionListener;
import recspan.internal.Options;
import recspan.internal.Parts;
import recspan.internal.Plan;
import recspan.internal.Scan;
import recspan.internal.Stage;
import scala.Tuple2;

/** The steps of a scan as Spark's stages. Only summaries are shuffled. */
final class ClusterScan implements Serializable {
  private static final long serialVersionUID = 1;

  /** How many neighbouring splits one merge joins. A scan with no more needs only the last merge. */
  private static final int GROUP_SPLITS = 1024;

  private final transient JavaSparkContext context;
  private final Options options;
  private final Broadcast<SerializableConfiguration> conf;

  ClusterScan(JavaSparkContext context, Options options, Broadcast<SerializableConfiguration> conf) {
    this.context = context;
    this.options = options;
    this.conf = conf;
  }

  /** The result rows as JSON, in one partition and in order. */
  JavaRDD<String> rows(Plan plan) {
    JavaRDD<byte[]> parts = summarised(plan);
    if (plan.splits() > GROUP_SPLITS) {
      int groups = (int) (plan.splits() / GROUP_SPLITS) + 1;
      parts = through(Stage.Kind.MERGER, sorted(parts, groups));
    }
    return through(Stage.Kind.FINISHER, sorted(parts, 1))
        .map(row -> new String(row, StandardCharsets.UTF_8));
  }

  /** Has the executors write the files of each task. */
  List<byte[]> cleaned(Plan plan) {
    return LocatedTasks.of(context, plan).map(task -> openInTask().cleanTask(task)).collect();
  }

  /** Tells each split how it starts, where that takes a first pass. The executors make the pass. */
  void findEntrances(Scan onDriver, Plan plan) throws IOException {
    Plan firstPass = new Plan();
    for (int i = 0; i < plan.tasks.size(); i++) {
      byte[] task = onDriver.firstPass(plan.tasks.get(i));
      if (task != null) firstPass.add(task, plan.hosts.get(i));
    }
    if (firstPass.tasks.isEmpty()) return;
    try (Stage entrances = new Stage(onDriver, Stage.Kind.ENTRANCES)) {
      Iterator<byte[]> parts = sorted(summarised(firstPass), 1).toLocalIterator();
      while (parts.hasNext()) entrances.add(parts.next());
      for (int i = 0; i < plan.tasks.size(); i++) {
        plan.tasks.set(i, entrances.attachEntrances(plan.tasks.get(i)));
      }
    }
  }

  /** A scan that ends with the current task, and stops reading as soon as that is killed. */
  Scan openInTask() throws IOException {
    TaskContext task = TaskContext.get();
    Runnable heartbeat =
        () -> {
          if (task.isInterrupted()) throw new TaskKilledException();
        };
    Scan scan = new Scan(options, conf.value().value(), heartbeat);
    atEndOfTask(scan::close);
    return scan;
  }

  private static void atEndOfTask(Runnable close) {
    TaskContext.get().addTaskCompletionListener((TaskCompletionListener) task -> close.run());
  }

  private JavaRDD<byte[]> summarised(Plan plan) {
    return LocatedTasks.of(context, plan)
        .flatMap(
            task -> {
              Parts parts = Parts.of(openInTask(), task);
              atEndOfTask(parts::close);
              return new Flattened(
                  () -> {
                    byte[] part = parts.take();
                    return part == null ? null : Collections.singletonList(part);
                  });
            });
  }

  private JavaRDD<byte[]> through(Stage.Kind kind, JavaRDD<byte[]> sorted) {
    return sorted.mapPartitions(
        parts -> {
          Stage stage = new Stage(openInTask(), kind);
          atEndOfTask(stage::close);
          return new Flattened(
              new Flattened.Source() {
                private boolean hasEnded;

                @Override
                public List<byte[]> next() throws IOException {
                  if (hasEnded) return null;
                  hasEnded = !parts.hasNext();
                  return hasEnded ? stage.end() : stage.add(parts.next());
                }
              });
        });
  }

  private static JavaRDD<byte[]> sorted(JavaRDD<byte[]> parts, int partitions) {
    Comparator<byte[]> order = (Comparator<byte[]> & Serializable) Parts::compare;
    return parts
        .mapToPair(part -> new Tuple2<byte[], Boolean>(part, true))
        .repartitionAndSortWithinPartitions(new ByGroup(partitions), order)
        .keys();
  }

  /** Keeps each group of neighbouring splits together. */
  private static final class ByGroup extends Partitioner {
    private static final long serialVersionUID = 1;

    private final int partitions;

    ByGroup(int partitions) {
      this.partitions = partitions;
    }

    @Override
    public int numPartitions() {
      return partitions;
    }

    @Override
    public int getPartition(Object key) {
      byte[] part = (byte[]) key;
      return (int) ((Parts.fileOf(part) + Parts.splitOf(part) / GROUP_SPLITS) % partitions);
    }
  }
}
