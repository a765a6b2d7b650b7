package recspan.spark;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.sql.Column;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Encoders;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.functions;
import org.apache.spark.sql.types.StructType;

/**
 * {@code recspan stats} and {@code recspan check} on a cluster. Both give the rows of the command's
 * {@code --format json}, in the same order. A file that fails is a row of type "error".
 *
 * <p>Paths are files, directories and globs on any of Hadoop's file systems; they are listed at
 * once. Options have the names of the Python keywords, such as {@code max_length}. A value is text,
 * a number, a boolean, or a collection of those. A name with a dot is a Hadoop setting.
 */
public final class Recspan {
  private Recspan() {}

  /** Measures the records of each file, and of all together. */
  public static Dataset<Row> stats(SparkSession spark, List<String> paths, Map<String, ?> options) {
    return rows("stats", spark, paths, options);
  }

  /** For one path. */
  public static Dataset<Row> stats(SparkSession spark, String path, Map<String, ?> options) {
    return stats(spark, Collections.singletonList(path), options);
  }

  /** For Scala's collections. */
  public static Dataset<Row> stats(
      SparkSession spark,
      scala.collection.Seq<String> paths,
      scala.collection.Map<String, ?> options) {
    return stats(spark, FromScala.list(paths), FromScala.map(options));
  }

  /** Finds the records that a loader would refuse or misread. */
  public static Dataset<Row> check(SparkSession spark, List<String> paths, Map<String, ?> options) {
    return rows("check", spark, paths, options);
  }

  /** For one path. */
  public static Dataset<Row> check(SparkSession spark, String path, Map<String, ?> options) {
    return check(spark, Collections.singletonList(path), options);
  }

  /** For Scala's collections. */
  public static Dataset<Row> check(
      SparkSession spark,
      scala.collection.Seq<String> paths,
      scala.collection.Map<String, ?> options) {
    return check(spark, FromScala.list(paths), FromScala.map(options));
  }

  private static Dataset<Row> rows(
      String command, SparkSession spark, List<String> paths, Map<String, ?> options) {
    try {
      Request request = new Request(command, spark, new ArrayList<>(paths), options);
      JavaRDD<String> json = request.distribute().rows(request.plan());
      Map<String, String> strict = Collections.singletonMap("mode", "FAILFAST");
      Column row = functions.from_json(functions.col("value"), schemaOf(command), strict);
      // Selecting each field of the struct would parse the text once for each.
      return spark
          .createDataset(json.rdd(), Encoders.STRING())
          .select(functions.inline(functions.array(row)));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure.getMessage(), failure);
    }
  }

  /** scripts/row_schemas.py writes these files. */
  private static StructType schemaOf(String command) throws IOException {
    try (InputStream file = Recspan.class.getResourceAsStream(command + ".ddl");
        BufferedReader lines =
            new BufferedReader(new InputStreamReader(file, StandardCharsets.UTF_8))) {
      return StructType.fromDDL(lines.lines().collect(Collectors.joining(", ")));
    }
  }
}
