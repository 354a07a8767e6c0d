import org.apache.jena.graph.Graph;
import org.apache.jena.graph.GraphMemFactory;
import org.apache.jena.riot.RDFParser;
import org.apache.jena.riot.system.ErrorHandlerFactory;
import org.apache.jena.shacl.ShaclValidator;
import org.apache.jena.shacl.Shapes;

/** Usage: SHAPES FILE... Prints each file's number of triples and of SHACL violations. */
public class JenaCheck {
    public static void main(String[] paths) {
        Shapes shapes = Shapes.parse(read(paths[0]));
        for (int i = 1; i < paths.length; i++) {
            Graph data = read(paths[i]);
            int violations = ShaclValidator.get().validate(shapes, data).getEntries().size();
            System.out.println(data.size() + " " + violations);
        }
    }

    /** The union of the file's graphs. Even a warning is an error. */
    static Graph read(String path) {
        Graph union = GraphMemFactory.createDefaultGraphSameTerm();
        RDFParser.source(path)
            .checking(true)
            .errorHandler(ErrorHandlerFactory.errorHandlerStrictNoLogging)
            .toDatasetGraph()
            .find()
            .forEachRemaining(quad -> union.add(quad.asTriple()));
        return union;
    }
}
