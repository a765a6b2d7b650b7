package recspan.internal;

import java.io.IOException;

/**
 * The functions of crates/recspan-jni. A {@code long} that stands for an object is a handle, which
 * lives until it is freed.
 *
 * <p>Bad options give an {@link IllegalArgumentException}, a file that fails an {@link IOException},
 * and a panic an {@link IllegalStateException}.
 */
final class Native {
  private Native() {}

  static native long newScan(String command, String[] literal, String[] escaped, HadoopFiles files)
      throws IOException;

  static native String[] listedPaths(long scan);

  static native long maxLength(long scan);

  static native long splitSize(long scan);

  static native long plan(long scan, String[] paths, Plan plan) throws IOException;

  static native byte[] firstPass(long scan, byte[] task) throws IOException;

  static native String[] clean(long scan, String[] paths, Scheduler scheduler) throws IOException;

  static native byte[] cleanTask(long scan, byte[] task) throws IOException;

  static native void summarise(long scan, byte[] task, Parts parts) throws IOException;

  static native long newStage(long scan, String kind);

  static native byte[][] addPart(long stage, byte[] part) throws IOException;

  static native byte[][] endParts(long stage) throws IOException;

  static native byte[] attachEntrances(long stage, byte[] task) throws IOException;

  static native long openRecords(long scan, byte[] task, String values) throws IOException;

  static native boolean fill(long records, Records target) throws IOException;

  static native boolean decodes(long scan, String name);

  static native boolean splitsIndependently(long scan, String name);

  static native byte[] taskFor(long scan, String path, long start, long end) throws IOException;

  static native byte[][] tasksFor(long scan, String path, long[] startsAndEnds) throws IOException;

  /** Freeing a handle twice, or while it is in use, does no harm. */
  static native void free(long handle);

  static native int liveHandles();
}
