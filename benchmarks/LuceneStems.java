import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.apache.lucene.analysis.ar.ArabicNormalizer;
import org.apache.lucene.analysis.ar.ArabicStemmer;

/**
 * Normalises and stems words with Lucene, and prints the seconds of each round, for stemming.py.
 * Arguments: input path (1 word per line), output path, round count.
 */
public class LuceneStems {
  public static void main(String[] args) throws Exception {
    String[] words = Files.readAllLines(Path.of(args[0])).toArray(new String[0]);
    ArabicNormalizer normalizer = new ArabicNormalizer();
    ArabicStemmer stemmer = new ArabicStemmer();
    int roundCount = Integer.parseInt(args[2]);
    String[] stems = null;
    char[] buffer = new char[1 << 16];
    for (int round = 0; round < roundCount; round++) {
      long startNanos = System.nanoTime();
      stems = new String[words.length];
      for (int i = 0; i < words.length; i++) {
        int length = words[i].length();
        words[i].getChars(0, length, buffer, 0);
        length = stemmer.stem(buffer, normalizer.normalize(buffer, length));
        stems[i] = new String(buffer, 0, length);
      }
      System.out.println((System.nanoTime() - startNanos) / 1e9);
    }
    Files.write(Path.of(args[1]), Arrays.asList(stems));
  }
}
