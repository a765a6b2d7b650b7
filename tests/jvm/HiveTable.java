import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Properties;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.conf.HiveConf;
import org.apache.hadoop.hive.ql.exec.FetchOperator;
import org.apache.hadoop.hive.ql.io.HiveIgnoreKeyTextOutputFormat;
import org.apache.hadoop.hive.ql.io.HiveInputFormat;
import org.apache.hadoop.hive.ql.plan.FetchWork;
import org.apache.hadoop.hive.ql.plan.MapWork;
import org.apache.hadoop.hive.ql.plan.PartitionDesc;
import org.apache.hadoop.hive.ql.plan.TableDesc;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileInputFormat;
import org.apache.hadoop.mapred.JobConf;
import recspan.hadoop.mapred.RecspanInputFormat;

/**
 * Reads a folder as a table of one column, with the properties in the later arguments. Prints the
 * rows that Hive's fetch task gives on one line, and how many map tasks it plans on the next.
 */
public final class HiveTable {
  private HiveTable() {}

  public static void main(String[] args) throws Exception {
    var folder = new Path(args[0]);
    var properties = new Properties();
    properties.put("name", "default.lines");
    properties.put("columns", "line");
    properties.put("columns.types", "string");
    properties.put("serialization.lib", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe");
    for (int i = 1; i < args.length; i += 2) properties.put(args[i], args[i + 1]);
    var table =
        new TableDesc(RecspanInputFormat.class, HiveIgnoreKeyTextOutputFormat.class, properties);
    System.out.println(String.join(" ", fetched(folder, table)));
    System.out.println(splits(folder, table));
  }

  private static JobConf newJob() {
    return new JobConf(new HiveConf());
  }

  private static List<String> fetched(Path folder, TableDesc table) throws Exception {
    var fetch = new FetchOperator(new FetchWork(folder, table), newJob());
    var rows = new ArrayList<String>();
    for (var row = fetch.getNextRow(); row != null; row = fetch.getNextRow()) {
      rows.add(((StructObjectInspector) row.oi).getStructFieldsDataAsList(row.o).get(0).toString());
    }
    return rows;
  }

  @SuppressWarnings("unchecked")
  private static int splits(Path folder, TableDesc table) throws Exception {
    var job = newJob();
    FileInputFormat.setInputPaths(job, folder);
    var work = new MapWork();
    work.addPathToPartitionInfo(folder, new PartitionDesc(table, new LinkedHashMap<>()));
    // Hive would load the plan with classes of LLAP, which Spark leaves out.
    var format =
        new HiveInputFormat<LongWritable, Text>() {
          @Override
          protected void init(JobConf ignored) {
            mrwork = work;
            pathToPartitionInfo = work.getPathToPartitionInfo();
          }
        };
    format.configure(job);
    return format.getSplits(job, 1).length;
  }
}
