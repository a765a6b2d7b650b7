import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.serde2.AbstractSerDe;
import org.apache.hadoop.hive.serde2.OpenCSVSerde;
import org.apache.hadoop.hive.serde2.SerDeException;
import org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe;
import org.apache.hadoop.hive.serde2.objectinspector.StructObjectInspector;
import org.apache.hadoop.io.LongWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapred.FileSplit;
import org.apache.hadoop.mapred.LineRecordReader;

/**
 * Reads files with Hive's SerDes into columns of text. Cases and answers are those of TrinoOracle,
 * for the formats CSV and TEXTFILE.
 */
public final class HiveOracle {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
  private static final Configuration SETTINGS = new Configuration();

  private HiveOracle() {}

  public static void main(String[] arguments) throws Exception {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      List<List<String>> rows = new ArrayList<>();
      Map<String, Object> answer = new HashMap<>(Map.of("rows", rows));
      answer.put("fault", null);
      try {
        read(JSON.readTree(line), rows);
      } catch (SerDeException fault) {
        answer.put("fault", fault.toString());
      }
      System.out.println(JSON.writeValueAsString(answer));
    }
  }

  private static void read(JsonNode question, List<List<String>> rows) throws Exception {
    List<String> names = new ArrayList<>();
    question.get("columns").forEach(column -> names.add("c" + names.size()));
    Properties table = new Properties();
    table.put("columns", String.join(",", names));
    table.put("columns.types", String.join(":", Collections.nCopies(names.size(), "string")));
    for (var property : question.get("properties").properties()) {
      table.put(property.getKey(), property.getValue().asText());
    }
    boolean isCsv = question.get("format").asText().equals("CSV");
    AbstractSerDe serde = isCsv ? new OpenCSVSerde() : new LazySimpleSerDe();
    serde.initialize(SETTINGS, table, null);
    var inspector = (StructObjectInspector) serde.getObjectInspector();

    File file = new File(question.get("path").asText());
    var split = new FileSplit(new Path(file.toURI()), 0, file.length(), new String[0]);
    int header = Integer.parseInt(table.getProperty("skip.header.line.count", "0"));
    try (var lines = new LineRecordReader(SETTINGS, split)) {
      for (Text line = new Text(); lines.next(new LongWritable(), line); header--) {
        if (header <= 0) {
          var values = inspector.getStructFieldsDataAsList(serde.deserialize(line));
          rows.add(values.stream().map(value -> value == null ? null : value.toString()).toList());
        }
      }
    }
  }
}
