import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import opennlp.tools.namefind.*;
import opennlp.tools.util.*;

/** Trains OpenNLP's name finder, or times it on a file of sentences. See names.py. */
public class OpenNlpNames {
  public static void main(String[] args) throws Exception {
    Path modelPath = Path.of(args[1]);
    if (args[0].equals("train")) {
      var file = new MarkableFileInputStreamFactory(new File(args[2]));
      var samples = new NameSampleDataStream(new PlainTextByLineStream(file, StandardCharsets.UTF_8));
      var parameters = new TrainingParameters(); // empty, to use OpenNLP's defaults
      NameFinderME.train("ar", null, samples, parameters, new TokenNameFinderFactory()).serialize(modelPath);
      return;
    }
    var finder = new NameFinderME(new TokenNameFinderModel(modelPath));
    for (int argIndex = 2; argIndex < args.length; argIndex++) {
      var sentences = Files.readAllLines(Path.of(args[argIndex])).stream().map(s -> s.split(" ")).toList();
      List<String> names = new ArrayList<>();
      long startNanos = System.nanoTime();
      for (int index = 0; index < sentences.size(); index++) {
        for (Span name : finder.find(sentences.get(index))) {
          names.add(index + " " + name.getStart() + " " + (name.getEnd() - 1) + " " + name.getType());
        }
        finder.clearAdaptiveData();
      }
      System.out.println((System.nanoTime() - startNanos) / 1e9);
      Files.write(Path.of(args[argIndex] + ".names"), names);
    }
  }
}
