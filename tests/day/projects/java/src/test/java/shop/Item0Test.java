package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.Test;

public class Item0Test {
  @Test
  public void addsUpEntriesOfOneName() throws IOException {
    Item0 stock = new Item0();
    stock.add(new Item0.Entry("Lamp", 100, 1));
    stock.add(new Item0.Entry("Lamp", 100, 2));
    Path report = Files.writeString(Files.createTempFile("total", null), "" + stock.total());
    assertEquals("300", Files.readString(report));
    Files.delete(report);
  }

  @Test
  public void refusesAnEntryWithoutAName() {
    assertThrows(IllegalArgumentException.class, () -> new Item0().add(new Item0.Entry("", 1, 1)));
  }

  @Test
  public void hasAKey() throws IOException {
    assertTrue(new Settings().hasKey);
  }
}
