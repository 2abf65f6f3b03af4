import java.io.BufferedReader;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.zip.GZIPInputStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.SequenceFile;
import org.apache.hadoop.io.SequenceFile.Reader;
import org.apache.hadoop.io.SequenceFile.Writer;
import org.apache.hadoop.io.Text;
import org.apache.mahout.math.VectorWritable;

/** The untimed steps around Mahout. Keys are /label/set/line: Mahout reads the label from there. */
public class Prepare {
    private static final Configuration CONF = new Configuration();

    public static void main(String[] args) throws IOException {
        if (args[0].equals("load")) {
            load(args[2], "train", new Path(args[1]));
            load(args[3], "test", new Path(args[1]));
        } else {
            split(new Path(args[1]), new Path(args[2]), new Path(args[3]));
        }
    }

    /** Copies label TAB text lines to a sequence file, as seqdirectory would write them. */
    private static void load(String file, String set, Path folder) throws IOException {
        try (InputStream raw = new FileInputStream(file);
                BufferedReader in = new BufferedReader(new InputStreamReader(
                        file.endsWith(".gz") ? new GZIPInputStream(raw) : raw, StandardCharsets.UTF_8));
                Writer out = writer(new Path(folder, set), Text.class)) {
            int number = 0;
            for (String line; (line = in.readLine()) != null; ) {
                number++;
                String[] fields = line.split("\t", 2);
                if (fields.length < 2) {
                    throw new IOException(file + ":" + number + ": expected label TAB text");
                }
                String label = URLEncoder.encode(fields[0], StandardCharsets.UTF_8);
                out.append(new Text("/" + label + "/" + set + "/" + number), new Text(fields[1]));
            }
        }
    }

    /** Restores the given split; Mahout's own split command draws a random one. */
    private static void split(Path vectors, Path trainFolder, Path testFolder) throws IOException {
        Text key = new Text();
        VectorWritable value = new VectorWritable();
        for (FileStatus part : vectors.getFileSystem(CONF).globStatus(new Path(vectors, "part-*"))) {
            String name = part.getPath().getName();
            try (Reader in = new Reader(CONF, Reader.file(part.getPath()));
                    Writer train = writer(new Path(trainFolder, name), VectorWritable.class);
                    Writer test = writer(new Path(testFolder, name), VectorWritable.class)) {
                while (in.next(key, value)) {
                    (key.toString().split("/")[2].equals("train") ? train : test).append(key, value);
                }
            }
        }
    }

    private static Writer writer(Path path, Class<?> values) throws IOException {
        return SequenceFile.createWriter(CONF, Writer.file(path), Writer.keyClass(Text.class),
                Writer.valueClass(values), Writer.compression(SequenceFile.CompressionType.NONE));
    }
}
