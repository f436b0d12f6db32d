package shop;

import java.io.FileReader;
import java.io.IOException;
import java.util.Properties;

final class Settings {
  final String level;
  final boolean hasKey;

  Settings() throws IOException {
    Properties env = new Properties();
    try (FileReader file = new FileReader(".env")) {
      env.load(file);
    }
    level = env.getProperty("LOG_LEVEL");
    hasKey = !env.getProperty("API_KEY").isEmpty();
  }
}
