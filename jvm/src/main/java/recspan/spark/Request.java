package recspan.spark;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.util.SerializableConfiguration;
import recspan.internal.Options;
import recspan.internal.Plan;
import recspan.internal.Scan;

/** What a user asked for, on the driver: paths, options and Hadoop's settings. */
final class Request {
  /** Session settings that start with this are Hadoop's, for recspan alone. */
  private static final String OWN_HADOOP_PREFIX = "spark.recspan.hadoop.";

  private final SparkSession spark;
  private final List<String> paths;
  private final Options options;
  private final Configuration conf;

  Request(String command, SparkSession spark, List<String> paths, Map<String, ?> given) {
    this.spark = spark;
    this.paths = paths;
    options = new Options(command);
    conf = spark.sessionState().newHadoopConf();
    conf.getPropsWithPrefix(OWN_HADOOP_PREFIX).forEach(conf::set);
    given.forEach(this::add);
  }

  private void add(String name, Object value) {
    if (value == null) return;
    String lowerCase = name.toLowerCase(Locale.ROOT);
    if (name.contains(".")) {
      conf.set(name, value.toString());
    } else if (lowerCase.equals("hadoop_conf") && value instanceof Map) {
      ((Map<?, ?>) value).forEach((key, text) -> conf.set(key.toString(), text.toString()));
    } else {
      String own = lowerCase.equals("linesep") ? "delimiter" : lowerCase;
      for (Object item : itemsOf(value)) options.add(own, String.valueOf(item));
    }
  }

  private static Iterable<?> itemsOf(Object value) {
    if (value instanceof Iterable && !(value instanceof java.nio.file.Path)) {
      return (Iterable<?>) value;
    }
    if (value instanceof scala.collection.Iterable) {
      return FromScala.list((scala.collection.Iterable<?>) value);
    }
    return Collections.singleton(value);
  }

  /** A scan for the driver's own use. Opening it checks the options. */
  Scan open() throws IOException {
    return new Scan(options, conf);
  }

  Plan plan() throws IOException {
    try (Scan scan = open()) {
      return scan.plan(paths);
    }
  }

  /** Adds an option that names a folder, which executors must find too. */
  void addFolder(String name, Object path) throws IOException {
    if (path != null) options.add(name, Scan.qualified(path.toString(), conf));
  }

  /** The rows in JSON. */
  List<String> clean() throws IOException {
    try (Scan scan = open()) {
      return scan.clean(paths, distribute()::cleaned);
    }
  }

  /** Makes the options and settings available to executors. */
  ClusterScan distribute() {
    JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
    return new ClusterScan(context, options, context.broadcast(new SerializableConfiguration(conf)));
  }
}
