import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.trino.filesystem.local.LocalInputFile;
import io.trino.hive.formats.line.Column;
import io.trino.hive.formats.line.LineBuffer;
import io.trino.hive.formats.line.LineDeserializer;
import io.trino.hive.formats.line.LineDeserializerFactory;
import io.trino.hive.formats.line.LineReader;
import io.trino.hive.formats.line.csv.CsvDeserializerFactory;
import io.trino.hive.formats.line.json.JsonDeserializerFactory;
import io.trino.hive.formats.line.openxjson.OpenXJsonDeserializerFactory;
import io.trino.hive.formats.line.simple.SimpleDeserializerFactory;
import io.trino.hive.formats.line.text.TextLineReaderFactory;
import io.trino.spi.Page;
import io.trino.spi.PageBuilder;
import io.trino.spi.type.BigintType;
import io.trino.spi.type.BooleanType;
import io.trino.spi.type.CharType;
import io.trino.spi.type.DateType;
import io.trino.spi.type.DecimalType;
import io.trino.spi.type.DoubleType;
import io.trino.spi.type.IntegerType;
import io.trino.spi.type.RealType;
import io.trino.spi.type.SmallintType;
import io.trino.spi.type.TimestampType;
import io.trino.spi.type.TinyintType;
import io.trino.spi.type.Type;
import io.trino.spi.type.VarcharType;
import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * Reads files with the classes of Trino's Hive connector. Each line of standard input is a case,
 * and each line of the output its answer: {"rows": [[text or null, ..], ..], "fault": text or null}.
 *
 * <p>A case has "path", "format" (CSV, TEXTFILE, JSON or OPENX_JSON) and "columns", a list of
 * [name, type]. It may have "properties" as Hive names them, such as "separatorChar", "field.delim"
 * or "skip.header.line.count", and "maxLine" in bytes.
 */
public final class TrinoOracle {
  private static final JsonMapper JSON =
      JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

  private TrinoOracle() {}

  public static void main(String[] arguments) throws IOException {
    var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line; (line = input.readLine()) != null; ) {
      System.out.println(JSON.writeValueAsString(answer(JSON.readTree(line))));
    }
  }

  private static Map<String, Object> answer(JsonNode question) {
    List<Column> columns = new ArrayList<>();
    for (JsonNode column : question.get("columns")) {
      columns.add(new Column(column.get(0).asText(), type(column.get(1).asText()), columns.size()));
    }
    Map<String, String> properties = new HashMap<>();
    properties.put("columns", String.join(",", columns.stream().map(Column::name).toList()));
    for (var property : question.path("properties").properties()) {
      properties.put(property.getKey(), property.getValue().asText());
    }
    LineDeserializerFactory format = format(question.get("format").asText());
    var lines = new TextLineReaderFactory(1024, 1024, question.path("maxLine").asInt(100 << 20));
    var file = new LocalInputFile(new File(question.get("path").asText()));
    int header = Integer.parseInt(properties.getOrDefault("skip.header.line.count", "0"));
    int footer = Integer.parseInt(properties.getOrDefault("skip.footer.line.count", "0"));

    List<List<String>> rows = new ArrayList<>();
    Map<String, Object> answer = new HashMap<>(Map.of("rows", rows));
    answer.put("fault", null);
    try {
      // The connector opens no empty file.
      if (file.length() > 0) {
        try (LineReader reader = lines.createLineReader(file, 0, file.length(), header, footer)) {
          read(reader, lines.createLineBuffer(), format.create(columns, properties), rows);
        }
      }
    } catch (IOException | RuntimeException | OutOfMemoryError fault) {
      answer.put("fault", fault.toString());
    }
    return answer;
  }

  private static void read(
      LineReader reader, LineBuffer line, LineDeserializer format, List<List<String>> rows)
      throws IOException {
    List<? extends Type> types = format.getTypes();
    while (reader.readLine(line)) {
      PageBuilder builder = new PageBuilder(1, types);
      format.deserialize(line, builder);
      Page page = builder.build();
      List<String> row = new ArrayList<>();
      for (Type type : types) {
        Object value = type.getObjectValue(page.getBlock(row.size()), 0);
        row.add(value == null ? null : value.toString());
      }
      rows.add(row);
    }
  }

  private static LineDeserializerFactory format(String name) {
    return switch (name) {
      case "CSV" -> new CsvDeserializerFactory();
      case "TEXTFILE" -> new SimpleDeserializerFactory();
      case "JSON" -> new JsonDeserializerFactory();
      case "OPENX_JSON" -> new OpenXJsonDeserializerFactory();
      default -> throw new IllegalArgumentException("unknown format " + name);
    };
  }

  private static Type type(String spelling) {
    String[] words = spelling.toLowerCase(Locale.ROOT).split("[(), ]+");
    int size = words.length > 1 ? Integer.parseInt(words[1]) : -1;
    return switch (words[0]) {
      case "boolean" -> BooleanType.BOOLEAN;
      case "tinyint" -> TinyintType.TINYINT;
      case "smallint" -> SmallintType.SMALLINT;
      case "int", "integer" -> IntegerType.INTEGER;
      case "bigint" -> BigintType.BIGINT;
      case "real" -> RealType.REAL;
      case "double" -> DoubleType.DOUBLE;
      case "decimal" -> DecimalType.createDecimalType(size, Integer.parseInt(words[2]));
      case "date" -> DateType.DATE;
      case "timestamp" -> TimestampType.createTimestampType(size < 0 ? 3 : size);
      case "char" -> CharType.createCharType(size);
      case "varchar" -> size < 0 ? VarcharType.VARCHAR : VarcharType.createVarcharType(size);
      default -> throw new IllegalArgumentException("unknown type " + spelling);
    };
  }
}
