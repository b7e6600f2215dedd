package avro;

import java.io.File;
import org.apache.avro.Schema;
import org.apache.avro.compiler.specific.SpecificCompiler;
import org.apache.avro.generic.GenericData;

/** Runs Avro's code generator. Arguments: pairs of an .avsc file and a folder for its sources. */
public final class Generate {
    public static void main(String[] args) throws Exception {
        for (int at = 0; at < args.length; at += 2) {
            var compiler = new SpecificCompiler(new Schema.Parser().parse(new File(args[at])));
            compiler.setStringType(GenericData.StringType.String);
            compiler.compileToDestination(null, new File(args[at + 1]));
        }
    }
}
