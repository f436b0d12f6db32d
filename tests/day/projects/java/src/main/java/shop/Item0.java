package shop;

import com.google.gson.Gson;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.Map;
import java.util.TreeMap;

final class Item0 implements HttpHandler {
  record Entry(String name, int cents, int count) {}

  private final Map<String, Entry> entries = new TreeMap<>();

  void add(Entry entry) {
    if (entry.name().isEmpty() || entry.cents() < 0 || entry.count() < 1) {
      throw new IllegalArgumentException("An entry needs a name, a price and a count.");
    }
    entries.merge(entry.name(), entry, (a, b) -> new Entry(b.name, b.cents, a.count + b.count));
  }

  int total() {
    return entries.values().stream().mapToInt(entry -> entry.cents() * entry.count()).sum();
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    if (exchange.getRequestMethod().equals("POST")) {
      add(new Gson().fromJson(new InputStreamReader(exchange.getRequestBody()), Entry.class));
    }
    Server.reply(exchange, Map.of("total", total()));
  }
}
