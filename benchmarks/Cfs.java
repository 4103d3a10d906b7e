import weka.attributeSelection.AttributeSelection;
import weka.attributeSelection.BestFirst;
import weka.attributeSelection.CfsSubsetEval;
import weka.core.Instances;
import weka.core.converters.ConverterUtils.DataSource;

/**
 * Weka's default selection, for benchmarks/studies.py.
 *
 * <p>Argument: an ARFF file whose last attribute is the class. Prints the seconds, and then the kept
 * columns and the class.
 */
public class Cfs {
  public static void main(String[] args) throws Exception {
    Instances data = new DataSource(args[0]).getDataSet();
    data.setClassIndex(data.numAttributes() - 1);
    AttributeSelection selection = new AttributeSelection();
    selection.setEvaluator(new CfsSubsetEval());
    selection.setSearch(new BestFirst());
    long started = System.nanoTime();
    selection.SelectAttributes(data);
    System.out.println((System.nanoTime() - started) / 1e9);
    for (int column : selection.selectedAttributes()) {
      System.out.println(column);
    }
  }
}
