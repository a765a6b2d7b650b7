package recspan.internal;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** The description of a scan, as text. The native library gives it meaning, and checks it. */
public final class Options implements Serializable {
  private static final long serialVersionUID = 1;

  final String command;
  private final ArrayList<String> literal = new ArrayList<>();
  private final ArrayList<String> escaped = new ArrayList<>();

  /** Only the driver can read this list, so it does not travel. */
  private transient String filesFrom;

  /** The command is "stats", "check", "clean" or "read". */
  public Options(String command) {
    this.command = command;
  }

  /** Adds an option. One that takes a list may be added several times. */
  public void add(String name, String value) {
    if (name.equals("files_from")) {
      filesFrom = value;
    } else if (name.equals("schema")) {
      Collections.addAll(literal, "schema_text", textOf(value));
    } else {
      Collections.addAll(literal, name, value);
    }
  }

  /** Only the driver can read the schema's file, so its text travels. */
  private static String textOf(String path) {
    try {
      return new String(Files.readAllBytes(Paths.get(path)), StandardCharsets.UTF_8);
    } catch (IOException error) {
      throw new UncheckedIOException(path + ": cannot read the schema", error);
    }
  }

  /** Adds an option in which a delimiter or a separator has the command line's escapes. */
  void addEscaped(String name, String value) {
    Collections.addAll(escaped, name, value);
  }

  boolean hasListOfFiles() {
    return filesFrom != null;
  }

  /** Names and values in turn. */
  String[] literal() {
    List<String> all = new ArrayList<>(literal);
    if (filesFrom != null) Collections.addAll(all, "files_from", filesFrom);
    return array(all);
  }

  String[] escaped() {
    return array(escaped);
  }

  static String[] array(List<String> texts) {
    return texts.toArray(new String[0]);
  }
}
