package shop;

import com.google.gson.Gson;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;

public final class Server {
  static void reply(HttpExchange exchange, Object value) throws IOException {
    byte[] body = new Gson().toJson(value).getBytes();
    exchange.sendResponseHeaders(200, body.length);
    exchange.getResponseBody().write(body);
    exchange.close();
  }

  public static void main(String[] arguments) throws IOException {
    HttpServer server = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.createContext("/settings", exchange -> reply(exchange, new Settings()));
    server.createContext("/item0", new Item0());
    server.start();
    System.out.println("http://127.0.0.1:" + server.getAddress().getPort());
  }
}
