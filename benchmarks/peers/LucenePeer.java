import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;
import java.util.concurrent.*;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.document.*;
import org.apache.lucene.index.*;
import org.apache.lucene.search.*;
import org.apache.lucene.search.similarities.*;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.QueryBuilder;

/** Lucene's side of benchmarks/cases/search.py: indexing, and ranking patients by documents. */
public class LucenePeer {
  static final int TOP = 1000, CORES = Runtime.getRuntime().availableProcessors();
  static final ExecutorService POOL = Executors.newFixedThreadPool(CORES);
  static final Similarity[] MODELS = {
    new BM25Similarity(),
    new DFRSimilarity(new BasicModelIne(), new AfterEffectB(), new NormalizationH2()),
    new LMDirichletSimilarity(),
    new ClassicSimilarity()
  };

  static DirectoryReader reader;
  static int[] slots; // Per document: twice its patient, plus one for a note.
  static int patients;

  /** Arguments: index, search or grid, and then those that benchmarks/peer.py describes. */
  public static void main(String[] arguments) throws Exception {
    Map<String, String> given = new HashMap<>();
    for (String word : Arrays.copyOfRange(arguments, 3, arguments.length)) {
      given.put(word.split("=", 2)[0], word.split("=", 2)[1]);
    }
    Path folder = Path.of(given.get("folder"));
    Callable<String> job = switch (arguments[0]) {
      case "index" -> () -> index(folder, Path.of(given.get("documents")));
      case "search" -> () -> search(folder, given.get("text"));
      default -> () -> grid(folder, Path.of(given.get("topics")), Integer.parseInt(given.get("parts")));
    };
    try {
      Files.writeString(Path.of(arguments[1]), fastest(job, Double.parseDouble(arguments[2])));
    } finally {
      POOL.shutdown();
    }
  }

  static String fastest(Callable<String> job, double budget) throws Exception {
    double end = now() + budget, least = Double.MAX_VALUE;
    String answer = null;
    do {
      double start = now();
      String result = job.call();
      double seconds = now() - start;
      if (seconds < least) {
        least = seconds;
        answer = "[" + seconds + ", {" + result + "}]";
      }
    } while (now() < end);
    return answer;
  }

  static double now() {
    return System.nanoTime() / 1e9;
  }

  static String index(Path folder, Path input) throws Exception {
    var settings = new IndexWriterConfig(new StandardAnalyzer()).setRAMBufferSizeMB(512);
    settings.setOpenMode(IndexWriterConfig.OpenMode.CREATE).setUseCompoundFile(false);
    settings.getMergePolicy().setNoCFSRatio(0);
    try (var writer = new IndexWriter(FSDirectory.open(folder), settings);
        var lines = Files.lines(input)) {
      Iterator<String> rows = lines.skip(1).iterator();
      Callable<Object> worker = () -> {
        while (true) {
          List<String> batch = new ArrayList<>();
          synchronized (rows) {
            while (rows.hasNext() && batch.size() < 1000) batch.add(rows.next());
          }
          if (batch.isEmpty()) return writer.flushNextBuffer();
          for (String row : batch) writer.addDocument(document(row.split("\t")));
        }
      };
      all(Collections.nCopies(CORES, worker));
      return "\"documents\": " + writer.getDocStats().numDocs;
    }
  }

  static List<Field> document(String[] cells) {
    long slot = 2 * Long.parseLong(cells[1]) + (cells[2].equals("note") ? 1 : 0);
    return List.of(
        new StringField("note_id", cells[0], Field.Store.YES),
        new NumericDocValuesField("slot", slot),
        new TextField("text", cells[3], Field.Store.YES));
  }

  static void open(Path folder) throws IOException {
    if (reader != null) return;
    reader = DirectoryReader.open(FSDirectory.open(folder));
    slots = new int[reader.maxDoc()];
    NumericDocValues values = MultiDocValues.getNumericValues(reader, "slot");
    while (values.nextDoc() < slots.length) slots[values.docID()] = (int) values.longValue();
    patients = Arrays.stream(slots).max().orElseThrow() / 2 + 1;
  }

  static String search(Path folder, String text) throws IOException {
    open(folder);
    return "\"best\": " + ranked(totals(new IndexSearcher(reader, POOL), text).max, false, false);
  }

  /** Runs two of so many parts of the topics. The first warms Java up; the second is the sample. */
  static String grid(Path folder, Path file, int parts) throws Exception {
    open(folder);
    var topics = Files.readAllLines(file).stream().skip(1).map(line -> line.split("\t")).toList();
    runs(topics.stream().filter(topic -> Integer.parseInt(topic[0]) % parts == 0).toList());
    double start = now();
    var best = runs(topics.stream().filter(topic -> Integer.parseInt(topic[0]) % parts == 1).toList());
    return "\"sampled_seconds\": " + (now() - start) + ", \"best\": " + Arrays.deepToString(best.toArray());
  }

  /** One pass per topic and model serves both subsets and aggregates. Gives each best score. */
  static List<float[]> runs(List<String[]> topics) throws Exception {
    List<Callable<float[]>> passes = new ArrayList<>();
    for (String[] topic : topics) {
      for (Similarity model : MODELS) {
        passes.add(() -> {
          IndexSearcher searcher = new IndexSearcher(reader);
          searcher.setSimilarity(model);
          Totals t = totals(searcher, topic[2]);
          return new float[] {
            ranked(t.sum, true, true), ranked(t.max, true, false),
            ranked(t.sum, false, true), ranked(t.max, false, false)
          };
        });
      }
    }
    return all(passes);
  }

  static Totals totals(IndexSearcher searcher, String text) throws IOException {
    Query query = new QueryBuilder(new StandardAnalyzer()).createBooleanQuery("text", text);
    return searcher.search(query, new CollectorManager<Totals, Totals>() {
      public Totals newCollector() {
        return new Totals();
      }

      public Totals reduce(Collection<Totals> parts) {
        return parts.stream().reduce(Totals::plus).orElseThrow();
      }
    });
  }

  /** Puts the TOP patients in order, and gives the first one's score. */
  static float ranked(double[] values, boolean notesOnly, boolean sum) {
    var best = new org.apache.lucene.util.LongHeap(TOP);
    for (int patient = 0; patient < patients; patient++) {
      double notes = values[2 * patient + 1], others = notesOnly ? 0 : values[2 * patient];
      float score = (float) (sum ? notes + others : Math.max(notes, others));
      best.insertWithOverflow((long) Float.floatToIntBits(score) << 32 | patient);
    }
    long[] order = new long[best.size()];
    for (int rank = order.length - 1; rank >= 0; rank--) order[rank] = best.pop();
    return Float.intBitsToFloat((int) (order[0] >> 32));
  }

  static class Totals extends SimpleCollector {
    final double[] sum = new double[2 * patients], max = new double[2 * patients];
    Scorable scorer;
    int base;

    protected void doSetNextReader(LeafReaderContext leaf) {
      base = leaf.docBase;
    }

    public void setScorer(Scorable scorer) {
      this.scorer = scorer;
    }

    public void collect(int document) throws IOException {
      add(slots[base + document], scorer.score());
    }

    public ScoreMode scoreMode() {
      return ScoreMode.COMPLETE;
    }

    void add(int slot, float score) {
      sum[slot] += score;
      max[slot] = Math.max(max[slot], score);
    }

    Totals plus(Totals other) {
      for (int slot = 0; slot < sum.length; slot++) {
        sum[slot] += other.sum[slot];
        max[slot] = Math.max(max[slot], other.max[slot]);
      }
      return this;
    }
  }

  static <T> List<T> all(List<Callable<T>> tasks) throws Exception {
    List<T> results = new ArrayList<>();
    for (Future<T> result : POOL.invokeAll(tasks)) results.add(result.get());
    return results;
  }
}
