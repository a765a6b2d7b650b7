package recspan.hadoop.mapred;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.InputSplit;
import org.apache.hadoop.mapred.JobConf;
import org.apache.hadoop.mapred.RecordReader;
import org.apache.hadoop.mapred.Reporter;
import org.apache.hadoop.mapred.TextInputFormat;
import recspan.hadoop.RecspanCounter;
import recspan.internal.HadoopSettings;
import recspan.internal.Scan;
import recspan.internal.SplitReader;
import recspan.internal.SplitTasks;

/** {@link recspan.hadoop.RecspanInputFormat} for the old API, and so for Hive. */
public class RecspanInputFormat extends FileInputFormat<LongWritable, Text> {
  @Override
  public InputSplit[] getSplits(JobConf job, int numSplits) throws IOException {
    try (Scan scan = new Scan(new HadoopSettings(job).options, job)) {
      InputSplit[] splits = new Cutter(scan, skipsRowsInEachSplit(job)).getSplits(job, numSplits);
      List<org.apache.hadoop.mapreduce.lib.input.FileSplit> cut = new ArrayList<>();
      for (InputSplit split : splits) cut.add(forNewApi((FileSplit) split));
      byte[][] tasks = SplitTasks.plan(scan, cut);
      for (int i = 0; i < tasks.length; i++) {
        if (tasks[i] != null) splits[i] = new PlannedSplit((FileSplit) splits[i], tasks[i]);
      }
      return splits;
    }
  }

  @Override
  public RecordReader<LongWritable, Text> getRecordReader(
      InputSplit split, JobConf job, Reporter reporter) throws IOException {
    byte[] task = split instanceof PlannedSplit ? ((PlannedSplit) split).task : null;
    Runnable count = () -> reporter.incrCounter(RecspanCounter.OVERSIZED_RECORDS_SKIPPED, 1);
    return new Reader(
        new SplitReader(job, forNewApi((FileSplit) split), task, reporter::progress, count));
  }

  /** Hive skips a table's header and footer in every reader that it opens. */
  private static boolean skipsRowsInEachSplit(JobConf job) {
    return job.getInt("skip.header.line.count", 0) > 0
        || job.getInt("skip.footer.line.count", 0) > 0;
  }

  private static org.apache.hadoop.mapreduce.lib.input.FileSplit forNewApi(FileSplit split) {
    return new org.apache.hadoop.mapreduce.lib.input.FileSplit(
        split.getPath(), split.getStart(), split.getLength(), null);
  }

  /** Hadoop's planner, with one job's options. Hive has all its tables share an input format. */
  private final class Cutter extends TextInputFormat {
    private final Scan scan;
    private final boolean keepsFilesWhole;

    Cutter(Scan scan, boolean keepsFilesWhole) {
      this.scan = scan;
      this.keepsFilesWhole = keepsFilesWhole;
    }

    @Override
    protected FileStatus[] listStatus(JobConf job) throws IOException {
      return RecspanInputFormat.this.listStatus(job);
    }

    @Override
    protected boolean isSplitable(FileSystem system, Path file) {
      return !keepsFilesWhole
          && RecspanInputFormat.this.isSplitable(system, file)
          && scan.splitsIndependently(file.getName());
    }

    @Override
    protected long computeSplitSize(long goalSize, long minSize, long blockSize) {
      // This least size is how Hive forbids splits.
      if (scan.splitSize() > 0 && minSize < Long.MAX_VALUE) return scan.splitSize();
      return RecspanInputFormat.this.computeSplitSize(goalSize, minSize, blockSize);
    }
  }

  /** A split that knows whether it starts inside quotes. */
  public static final class PlannedSplit extends FileSplit {
    private byte[] task;

    /** For Hadoop, which then calls {@link #readFields}. */
    public PlannedSplit() {}

    PlannedSplit(FileSplit split, byte[] task) throws IOException {
      super(split.getPath(), split.getStart(), split.getLength(), split.getLocations());
      this.task = task;
    }

    @Override
    public void write(DataOutput out) throws IOException {
      super.write(out);
      SplitTasks.write(out, task);
    }

    @Override
    public void readFields(DataInput in) throws IOException {
      super.readFields(in);
      task = SplitTasks.read(in);
    }
  }

  private static final class Reader implements RecordReader<LongWritable, Text> {
    private final SplitReader reader;

    Reader(SplitReader reader) {
      this.reader = reader;
    }

    @Override
    public boolean next(LongWritable key, Text value) throws IOException {
      return reader.next(key, value);
    }

    @Override
    public LongWritable createKey() {
      return new LongWritable();
    }

    @Override
    public Text createValue() {
      return new Text();
    }

    @Override
    public long getPos() throws IOException {
      return reader.position();
    }

    @Override
    public float getProgress() {
      return reader.progress();
    }

    @Override
    public void close() {
      reader.close();
    }
  }
}
