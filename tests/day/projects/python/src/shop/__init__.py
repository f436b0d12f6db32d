import os
from urllib.parse import urlsplit

from dotenv import load_dotenv

load_dotenv(".env")
SETTINGS = {
    "level": os.environ["LOG_LEVEL"],
    "database": urlsplit(os.environ["DATABASE_URL"]).scheme,
    "has_key": bool(os.environ["API_KEY"]),
}
