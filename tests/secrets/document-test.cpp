// What each format shows and hides. In the tables, "§" is a stand-in and "DUMMY" is a part of every secret.
#include "secrets/masked.hpp"
#include "support/text.hpp"

#include <set>

using namespace std::string_literals;

namespace
{
const std::string token = "DUMMY7fQ2xL9vB4nM8kZ3";

std::string
shorten (std::string text)
{
  for (size_t at; (at = text.find ("c3mask")) != std::string::npos;)
    text.replace (at, 40, "§");
  return text;
}

std::string
secrets_of (const Masked &masked)
{
  std::string all;
  for (const auto &secret : masked.secrets)
    all += secret.key + " " + secret.value + " " + shorten (secret.stand_in) + "\n";
  return all;
}

std::string
fields_of (const Masked &masked)
{
  std::string all;
  for (const auto &field : masked.fields)
    all += field.line + " " + field.path + " " + field.value + "\n";
  return all;
}

struct Row
{
  std::string why, text, copy;
  const char *left_out = "";
};

// Also checks what holds for every document.
void
check_rows (const std::string &file, const std::vector<Row> &rows)
{
  for (const Row &row : rows)
    {
      SCOPED_TRACE (row.why);
      const Masked masked (file, row.text + "\n");
      EXPECT_EQ (masked.error, "");
      EXPECT_EQ (shorten (masked.copy), row.copy + "\n");
      EXPECT_EQ (masked.left_out, row.left_out);
      std::map<std::string, std::string> values;
      for (const auto &secret : masked.secrets)
        EXPECT_EQ (values.emplace (secret.stand_in, secret.value).first->second, secret.value);

      const Masked again (file, masked.copy);
      EXPECT_EQ (again.left_out + again.error, "");
      ASSERT_EQ (again.fields.size (), masked.fields.size ());
      for (size_t i = 0; i < again.fields.size (); i++)
        {
          EXPECT_EQ (again.fields[i].path, masked.fields[i].path);
          EXPECT_EQ (shorten (again.fields[i].shown), shorten (masked.fields[i].shown));
        }
    }
}

void
check_all_stay (const std::string &file, const Words &lines)
{
  for (const auto &line : lines)
    check_rows (file, { { line, line, line } });
}
}

TEST (StandIn, DependsOnThePlaceAndTheVendorAlone)
{
  const auto make = [] (const char *file, const char *key, const char *value) {
    return take (c3_harness_stand_in (file, key, value));
  };
  const std::string plain = make ("/a/.env", "K", "x");
  EXPECT_EQ (plain.size (), 40U);
  EXPECT_EQ (plain.find_first_not_of ("0123456789abcdef", 6), std::string::npos);
  EXPECT_EQ (make ("/a/.env", "K", "another and much longer value"), plain);
  EXPECT_EQ (Masked ("/a/.env", "K=x").fields[0].shown, plain);
  EXPECT_EQ ((std::set{ plain, make ("/b/.env", "K", "x"), make ("/a/.env", "L", "x"),
                        make (nullptr, "K", "x"), make ("/a/.en", "vK", "x") })
                 .size (),
             5U);
  for (const std::string prefix :
       { "sk-", "sk-ant-", "sk-proj-", "sk_live_", "ghp_", "github_pat_", "AKIA", "hf_" })
    EXPECT_EQ (make ("/a/.env", "K", (prefix + "DUMMY").c_str ()), prefix + plain);
  EXPECT_EQ (make ("/a/.env", "K", "sk-"), plain) << "a prefix that is the whole value";
}

TEST (Dotenv, SettingsStay)
{
  check_all_stay ("/.env", { "API_KEY=",
                             "FEATURE=true",
                             "X=OFF",
                             "PORT=3000",
                             "DB_PORT=5432",
                             "NODE_ENV=production",
                             "LOG_LEVEL=debug",
                             "AWS_REGION=us-gov-west-1",
                             "DB_HOST=127.0.0.1",
                             "TZ=America/Argentina/Salta",
                             "LANG=en_US.UTF-8",
                             "ALLOWED_HOSTS=localhost,127.0.0.1",
                             "REQUEST_TIMEOUT=30s",
                             "DB_POOL=5",
                             "RAILS_MAX_THREADS=5",
                             "DJANGO_SETTINGS_MODULE=config.settings.local",
                             "DB_CONNECTION=mysql",
                             "DB_CHARSET=utf8mb4",
                             "APP_NAME='My Shop'",
                             "JWT_ALGORITHM=HS256",
                             "AUTHOR_MODE=draft",
                             "COMPOSE_PROJECT_NAME=shop",
                             "requestTimeout=5",
                             "VITE_API_URL=http://localhost:3000/api/v1",
                             "NEXTAUTH_URL=http://localhost:3000",
                             "CORS=http://localhost:1,http://127.0.0.1:2",
                             "DATABASE_URL=file:./dev.db",
                             "DATABASE_URL=sqlite:///db.sqlite3",
                             "E2E_RETRIES=2",
                             "DATABASE_URL=postgres://me@localhost/app",
                             "AUTH_URL=http://localhost:3000/api/auth",
                             "AUTH_ENABLED=false",
                             "OPENAI_MAX_TOKENS=4096",
                             "SALT_ROUNDS=10",
                             "REFRESH_TOKEN_TTL=7d",
                             "S3BUCKET=",
                             "export PORT=1",
                             "npm_config_cache=" });
}

TEST (Dotenv, AllElseIsHidden)
{
  for (const std::string &line : Words{ "NAME=x",
                                        "COUNTER_X=42",
                                        "PORT=" + token,
                                        "PORT=123456",
                                        "NODE_ENV=" + token,
                                        "LOG_LEVEL=C3DUMMY-x",
                                        "TZ=" + token,
                                        "DB_HOST=db.example.com",
                                        "DB_HOST=localhost.example.com",
                                        "X_TIMEOUT=123456789012",
                                        "X_TIMEOUT=5DUMMY",
                                        "API_KEY=true",
                                        "PASSWORD=1",
                                        "DBPASS=0",
                                        "apiToken=false",
                                        "SECRET_PORT=80",
                                        "MYSQL_PWD=no",
                                        "AUTH_MODE=basic",
                                        "CARD_PIN=1",
                                        "REFRESH_TOKEN_TTL=" + token,
                                        "PORT=80#DUMMY",
                                        "X=user:DUMMY@host",
                                        "X=jdbc:oracle:thin:me/DUMMY@host",
                                        "X=#DUMMY" })
    check_rows ("/.env", { { line, line, line.substr (0, line.find ('=')) + "=§" } });
}

TEST (Dotenv, ATemplatesValueStays)
{
  const char *example = "BUCKET=dev\nOTHER=a\nAPI_KEY=change-me\nRUN='$(id)'\nTITLE=\"it's\"\n";
  EXPECT_EQ (
      shorten (
          Masked ("/.env", "BUCKET=dev\nOTHER=dev\nAPI_KEY=change-me\nRUN=$(id)\nTITLE=it's", example).copy),
      "BUCKET=dev\nOTHER=§\nAPI_KEY=§\nRUN=§\nTITLE=\"it's\"\n");
}

TEST (Dotenv, Urls)
{
  check_rows (
      "/.env",
      { { "credentials go", "U=postgres://me:DUMMY@db.example.com:5432/app",
          "U=postgres://§:§@db.example.com:5432/app" },
        { "no user", "U=redis://:DUMMY@cache/0", "U=redis://:§@cache/0" },
        { "a user alone", "U=redis://dummy@localhost", "U=redis://§@localhost" },
        { "a cluster", "U=mongodb+srv://a:DUMMY@h1:1,h2:2/db?w=majority",
          "U=mongodb+srv://§:§@h1:1,h2:2/db?w=majority" },
        { "options", "U=mysql://h/db?password=DUM&MY=x&sslmode=require",
          "U='mysql://h/db?password=§&sslmode=require'" },
        { "a known option's shape", "U=mysql://h/db?sslmode=" + token, "U=mysql://h/db?sslmode=§" },
        { "semicolons", "U=jdbc:sqlserver://h:1433;encrypt=true;password=DUMMY",
          "U='jdbc:sqlserver://h:1433;encrypt=true;password=§'" },
        { "a sign in such an option", "U=jdbc:sqlserver://h;password=a@DUMMY",
          "U=jdbc:sqlserver://§.invalid" },
        { "a sign in the password", "U=amqp://me:a@DUMMY@h/v", "U=amqp://§:§@h/v" },
        { "a slash in it", "U=postgres://me:12/DUMMY@h/db", "U=postgres://§.invalid" },
        { "a slash that ends it", "U=postgres://me:12/@h/db", "U=postgres://§.invalid" },
        { "a hash in it", "U='postgres://me:12#DUMMY@h/db'", "U=postgres://§.invalid" },
        { "a sign in the query", "U=postgres://h/db?password=a@DUMMY", "U=postgres://§.invalid" },
        { "no host", "U=redis://me:DUMMY", "U=redis://§.invalid" },
        { "a webhook", "U=https://DUMMY.example.com/DUMMY", "U=https://§.invalid" },
        { "a user at a web server", "U=https://DUMMY@example.com/DUMMY", "U=https://§@example.com/§" },
        { "a query to this machine", "U=http://localhost/cb?code=DUMMY", "U=http://localhost/cb?code=§" },
        { "a token in its path", "U=http://localhost/" + token, "U=http://localhost/§" },
        { "a key that sounds secret", "SENTRY_DSN=https://DUMMY@example.com/1",
          "SENTRY_DSN=https://§.invalid" } });
  EXPECT_EQ (secrets_of (Masked ("/.env", "U=postgres://me:a%40b@h")),
             "U me §\nU a@b §\nU a%40b §\nU postgres://me:a%40b@h postgres://§:§@h\n");
  EXPECT_EQ (secrets_of (Masked ("/.env", "U=postgres://me:a/b@h")),
             "U a/b §\nU postgres://me:a/b@h postgres://§.invalid\n");
}

TEST (Dotenv, Syntax)
{
  check_rows (
      "/.env",
      { { "comments", "# OLD=DUMMY\nPORT=1 # DUMMY\n\nA= # DUMMY", "PORT=1\n\nA=" },
        { "spaces and colons", "  export  PORT = '1'\nDB_PORT: 2", "export PORT=1\nDB_PORT=2" },
        { "a BOM and CRLF", "\xef\xbb\xbfPORT=1\r\nA=\"x\r\nB=1\"\r", "PORT=1\nA=§" },
        { "a lone CR", "PORT=1\r# DUMMY\rA=x", "PORT=1\nA=§" },
        { "Latin-1 in a comment", "# f\xfcr\nPORT=1", "PORT=1" },
        { "a key set twice", "A=x\nA=y", "A=§\nA=§" },
        { "backquotes, which only Node knows", "A=`x\nDUMMY=1\n`\nPORT=1", "A=§\nPORT=1" },
        { "a command", "A=$(cat DUMMY)\nB=\"`DUMMY`\"", "A=§\nB=§" },
        { "Node and Python read past an escaped backslash", "A=\"x\\\\\"\nDUMMY=1\nB=\"\nPORT=1",
          "A=§\nPORT=1", "2 3 " },
        { "a folder of Windows", "A='C:\\x\\'\nPORT=1\nB='y'", "A=§\nPORT=1\nB=§" },
        { "the shell joins lines", "A=x\\\nDUMMY=1\nPORT=1", "A=§\nPORT=1", "2 " },
        { "the shell pairs quotes", "A=x'\nDUMMY=1\nB='\nPORT=1", "A=§\nPORT=1", "2 3 " },
        { "apostrophes by chance", "A=it's\nPORT=1\n# don't share", "A=§\nPORT=1" },
        { "Node looks on the next line", "A=\n\"x\nDUMMY=1\n\"\nPORT=1", "A=\nPORT=1", "2 3 4 " },
        { "JSON in double quotes", "A=\"{\"a\": \"DUMMY\"}\"\nPORT=1", "A=§\nPORT=1" },
        { "an unclosed quote", "PORT=1\nA=\"x\nDUMMY=1\nB=2", "PORT=1\nA=§", "3 4 " },
        { "one that a later quote seems to close", "A=\"x\nDUMMY=1\nB=\"y\"", "A=§", "2 3 " },
        { "a vendor's prefix in a setting", "NODE_ENV=sk-abc", "NODE_ENV=sk-§" },
        { "a password that reads like a reference", "A=${C3DUMMY}", "A=" },
        { "a short key after a long secret", "A=" + repeat ("0f", 32) + "\nURL=", "A=§\nURL=" },
        { "a bare token", "PORT=1\nDUMMY\n" + token + "=x", "PORT=1", "2 3 " },
        { "PEM without quotes",
          "A=-----BEGIN X-----\nDUMMYxyz\nDUMMYyz=\n-----END X-----\nDEBUG=", "A=§\nDEBUG=", "2 3 4 " },
        { "wrapped base64", "A=" + repeat ("QUJD", 16) + "\nabc=\nB=x\nabCD12==", "A=§\nB=§", "2 4 " } });
}

TEST (Dotenv, Values)
{
  EXPECT_EQ (fields_of (Masked (
                 "/.env", "A=\"a\\n\\\"b\\\"\" # c\nB='a\\nb'\n\nC=a#b\nD='it'\\''s'\nE=\"1\r\n2\"\nF=a b")),
             "1 A a\n\"b\"\n2 B a\\nb\n4 C a#b\n5 D it's\n6 E 1\n2\n8 F a b\n");
  EXPECT_EQ (secrets_of (Masked ("/.env", "A=before#after")), "A before#after §\nA before §\n")
      << "Node's reading too";
}

TEST (Dotenv, References)
{
  setenv ("C3_TEST_OUTER", "DUMMY", 1);
  EXPECT_EQ (fields_of (Masked ("/.env", "A=a\nB=${A}$A-$LATER\nC='${A}'\nD=${NO:-x${A}}${A:-y}\nE=\"\\$A\"\n"
                                         "F=${C3_TEST_OUTER}$C3_TEST_OUTER\nLATER=1")),
             "1 A a\n2 B aa-$LATER\n3 C ${A}\n4 D xaa\n5 E $A\n6 F DUMMY$C3_TEST_OUTER\n7 LATER 1\n");
  check_rows ("/.env",
              { { "only references", "A=DUMMY\nB=${A}\nC=\"$A ${B}\"", "A=§\nB=${A}\nC=\"${A} ${B}\"" },
                { "plain around them", "PORT=1\nU=http://localhost:${PORT}/a",
                  "PORT=1\nU=http://localhost:${PORT}/a" },
                { "a secret around them", "PORT=1\nB=${PORT}DUMMY", "PORT=1\nB=§" },
                { "a default", "PORT=1\nDB_PORT=${PORT:-DUMMY}\nB=${NO:-DUMMY}", "PORT=1\nDB_PORT=1\nB=§" },
                { "a secret that looks plain", "PIN=80\nPORT=${PIN:-1}", "PIN=§\nPORT=§" },
                { "secrets in a URL", "P=dummy\nU=postgres://me:${P}@h/${P}", "P=§\nU=postgres://§:§@h/§" },
                { "the environment", "A=${C3_TEST_OUTER}\nU=redis://${C3_TEST_OUTER}/0",
                  "A=${C3_TEST_OUTER}\nU=redis://§.invalid" } });
  unsetenv ("C3_TEST_OUTER");
}

TEST (Dotenv, Envrc)
{
  check_rows ("/a/.envrc",
              { { "commands", "use flake DUMMY\nexport PORT=1", "export PORT=1", "1 " },
                { "a substitution", "export A=\"$(pass \"x\nDUMMY=1\")\"", "export A=§" },
                { "a here-document", "cat <<-'END'\nDUMMY=1\n\tEND\nPORT=1", "PORT=1", "1 2 3 " },
                { "a command's argument", "echo '\nDUMMY=1\n'\nPORT=1", "PORT=1", "1 2 3 " },
                { "commands alone", "\nuse flake DUMMY", "", "2 " },
                { "a second command", "PORT=1; login DUMMY", "PORT=1", "1 " },
                { "the search path", "export PATH=\"$PWD/bin:$PATH\"", "export PATH=${PWD}/bin:${PATH}" } });
}

TEST (Document, Refusals)
{
  std::string doubling = "A0=xxxxxxxx\n";
  for (int i = 0; i < 60; i++)
    doubling += "A0=${A0}${A0}\n";
  const struct
  {
    std::string file, text, cause;
  } rows[] = {
    { ".env", "A=DUMMY\0"s, "NUL" },
    { ".env",
      "\xff\xfe"
      "A\0=\0"s,
      "UTF-16" },
    { ".env", "A=1\nB=DUMMY\xff", "line 2: this is not text" },
    { ".env", "A=1\n\x80\x81", "not text" },
    { ".env", "# x\nDUMMY", "line 2: c3 finds no key" },
    { ".env", repeat ("#", (1 << 20) + 1), "1 MiB" },
    { ".env", doubling, "16 MiB" },
    { "a.json", "{\n\"DUMMY\": 1, \"DUMMY\": 2}", "line 2: this is not JSON" },
    { "a.json", "\"DUMMY\"", "no key" },
    { "a.json", "{\"" + repeat ("a ", 50000) + "\": [" + repeat ("2,", 50000) + "2]}", "16 MiB" },
    { "a.yml", "a: 1\nb: [DUMMY", "this is not YAML" },
    { "a.yml", "DUMMY", "plain keys" },
    { "a.yml", "password: *DUMMY", "plain keys" },
    { "a.yml", "password: &DUMMY", "plain keys" },
    { "a.yml", repeat ("[", 200), "plain keys" },
    { "a.toml", "a = \"DUMMY", "line 1: this is not TOML" },
    { ".netrc", "machine a\npassword \"DUMMY\n", "line 2: a quote" },
  };
  for (const auto &row : rows)
    {
      const std::string error = Masked ("/" + row.file, row.text).error;
      EXPECT_TRUE (contains (error, row.cause));
      EXPECT_FALSE (contains (error, "DUMMY"));
    }
  for (const char *file :
       { ".env", "a.ini", ".npmrc", "a.json", "a.yml", "a.toml", ".netrc", ".git-credentials" })
    EXPECT_EQ (Masked (file, "").error + Masked (file, "").copy, "") << file;
}

TEST (Document, Ini)
{
  check_rows (
      "/a.ini",
      { { "AWS",
          "[profile a] ; DUMMY\n# DUMMY\naws_access_key_id=AKIADUMMY\nregion : eu-west-1\ns3 =\n  "
          "max_queue_size = 9",
          "[profile a]\naws_access_key_id = AKIA§\nregion = eu-west-1\ns3 =\n    max_queue_size = 9" },
        { "PyPI",
          "[distutils]\nindex-servers =\n  pypi\n  own\n\n[own]\nrepository = "
          "https://example.com/legacy/\nusername = __token__",
          "[distutils]\nindex-servers =\n    pypi\n    own\n\n[own]\nrepository = "
          "https://example.com/legacy/\nusername = __token__" },
        { "a list that starts beside its key", "[a]\nprefix=s:1\n  a: b", "[a]\nprefix = s:1\n    a: b" },
        { "a continued value", "[a]\npassword =\n  DUMMY = 1\n\n  DUMMY\nuser = me",
          "[a]\npassword = §\nuser = me" },
        { "a comment after a name", "[a]\nuser = me # DUMMY", "[a]\nuser = §" },
        { "stray lines", "[a]\nuser = me\nDUMMY\nDUMMYx1==\n[b\nuser = you", "[a]\nuser = me", "3 4 5 6 " },
        { "a token for a name", "[" + token + "]\nuser = " + token, "[§]\nuser = §" } });
  const std::string mysql = "[client]\nuser=me # DUMMY\n  password=\"DUM#MY\"\nskip-ssl\n!include /DUMMY";
  check_rows ("/.my.cnf", { { "MySQL", mysql, "[client]\nuser = me\npassword = §\nskip-ssl", "5 " } });
  EXPECT_EQ (fields_of (Masked ("/.my.cnf", mysql)), "2 client|user me\n3 client|password DUM#MY\n");
}

TEST (Document, Npmrc)
{
  check_all_stay ("/.npmrc", { "registry=https://example.com/npm/",
                               "@a:registry=https://example.com/@a",
                               "//a.io/feed/3f2b8c1e-9d4a-4b7e-8a61-0c5d2e7f9a13/npm/:always-auth=true",
                               "prefix=${HOME}/.npm-global",
                               "cache=/var/tmp/x7k2q9/npm",
                               "fetch-retries=0",
                               "fetch-retry-maxtimeout=60000",
                               "always-auth=true",
                               "init-author-name=Zoë O",
                               "init-author-email=a@example.com",
                               "init.author.url=https://example.com",
                               "init-license=Apache-2.0",
                               "save-prefix=~",
                               "public-hoist-pattern[]=*eslint*",
                               "node-linker=hoisted",
                               "//example.com/:_authToken=${NPM_TOKEN}",
                               "//example.com/:username=me",
                               "loglevel=warn",
                               "save-exact",
                               "registry=https://${HOST}/npm/",
                               "proxy=http://${ME}:${PW}@example.com:8080",
                               "ca[]=-----BEGIN CERTIFICATE-----QUJD-----END CERTIFICATE-----" });
  check_rows (
      "/.npmrc",
      { { "a token", "; DUMMY\n//example.com/a/:_authToken = \"npm_DUMMY\"",
          "//example.com/a/:_authToken=npm_§" },
        { "beside a reference", "_authToken=${A}DUMMY", "_authToken=§" },
        { "a comment", "prefix=/a ; DUMMY", "prefix=/a" },
        { "a proxy", "https-proxy=http://me:DUMMY@example.com:1", "https-proxy=http://§:§@example.com:1" },
        { "a token in a registry's path",
          "registry=https://a.io/" + token + "/me/\n//a.io/" + token + "/me/:always-auth=true",
          "registry=https://a.io/§", "2 " },
        { "a client's key", "key[]=DUMMY\nkey[]=DUMMY2", "key[]=§\nkey[]=§" },
        { "stray lines", "tag=a\nDUMMY\n//me:DUMMY@example.com/:email=a", "tag=a", "2 3 " } });
  const Masked basic ("/.npmrc", "//h/:_password=RFVNTVk=\n//i/:_auth=bWU6RFVNTVk=");
  EXPECT_EQ (
      secrets_of (basic),
      "//h/:_password DUMMY §\n//h/:_password RFVNTVk= §\n//i/:_auth bWU6RFVNTVk= §\n//i/:_auth DUMMY §\n");
  EXPECT_EQ (Masked ("/.npmrc", basic.copy).fields[0].value, basic.secrets[0].stand_in)
      << "once npm has decoded it";
  EXPECT_TRUE (contains (basic.copy, "_auth=" + basic.secrets[2].stand_in + "\n"));
}

TEST (Document, Netrc)
{
  check_rows (
      "/.netrc",
      { { "one line", "# DUMMY\nmachine a login me password #DUMMY account DUMMY",
          "machine a login me password § account §" },
        { "several", "machine a\n\tlogin \"m e\"\n\tpassword \"DUM \\\"MY\"",
          "machine a\n  login \"m e\"\n  password §" },
        { "a placeholder", "machine a login DUMMY password x-oauth-basic", "machine a login § password §" },
        { "no password", "machine a login DUMMY", "machine a login §" },
        { "a token", "default login " + token + " password a", "default login § password §" },
        { "a macro", "machine a password x\nmacdef init\nlogin DUMMY\n\nmachine b password y",
          "machine a password §\nmachine b password §", "2 3 " },
        { "a space in a password", "machine a password x DUMMY login DUMMY", "machine a password §",
          "1 " } });
  EXPECT_EQ (fields_of (Masked ("/.netrc", "machine a.b login me\npassword \"x y\"")),
             "1 a.b|login me\n2 a.b|password x y\n");
}

TEST (Document, GitCredentials)
{
  check_rows (
      "/.git-credentials",
      { { "a path", "https://a%40b:DUMMY@example.com/a.git", "https://a%40b:§@example.com/a.git" },
        { "a token for a name", "https://DUMMY:x-oauth-basic@a\nhttps://ghp_DUMMY@b",
          "https://§:§@a\nhttps://ghp_§@b" },
        { "stray lines", "DUMMY\nhttps://me:1/DUMMY@a\nhttps://me:DUMMY@b", "https://me:§@b", "1 2 " } });
  EXPECT_EQ (fields_of (Masked ("/.git-credentials", "https://me:a%2fb@h%3a8443")),
             "1 https://h:8443|username me\n1 https://h:8443|password a/b\n");
}

TEST (Document, Json)
{
  check_rows (
      "/a.json",
      { { "types", "{\"a\": [\"DUMMY\", 1234, {}], /* DUMMY */ \"hasKey\": true, \"b\": null, \"port\": 80}",
          "{\n  \"a\": [\n    \"§\",\n    \"§\",\n    {}\n  ],\n  \"hasKey\": true,\n  \"b\": null,\n  "
          "\"port\": 80\n}" },
        { "a token for a key", "{\"" + token + "\": \"\"}", "{\n  \"§\": \"\"\n}" },
        { "a map of secrets", "{\"tokens\": {\"C3DUMMY\": \"\", \"user\": \"dummy\"}}",
          "{\n  \"tokens\": {\n    \"§\": \"\",\n    \"user\": \"§\"\n  }\n}" },
        { "Docker", "{\"auths\": {\"https://a.io/v1/\": {\"auth\": \"DUMMY\"}}}",
          "{\n  \"auths\": {\n    \"https://a.io/v1/\": {\n      \"auth\": \"§OmMz\"\n    }\n  }\n}" } });
  EXPECT_EQ (secrets_of (Masked ("/a.json", R"({"auths": {"h": {"auth": "bWU6RFVNTVk="}}})")),
             "auths.h.auth bWU6RFVNTVk= §\nauths.h.auth DUMMY §\n");
  EXPECT_EQ (fields_of (Masked ("/a.json", "{\"a\":\n{\"b\": [\"\\u00e9\",\n2]}}")), "2 a|b é\n3 a|b 2\n");
}

TEST (Document, Yaml)
{
  const std::string gh = "github.com:\n  users:\n    me:\n      oauth_token: gho_DUMMY\n    you:\n  "
                         "git_protocol: ssh\n  user: me";
  check_rows ("/a.yml", { { "gh", gh + " # DUMMY",
                            "github.com:\n  users:\n    me:\n      oauth_token: gho_§\n    you:\n  "
                            "git_protocol: ssh\n  user: me" },
                          { "kubectl",
                            "apiVersion: v1\nclusters:\n- name: a\n  cluster: {server: "
                            "'https://a.io:6443'}\nusers:\n- user:\n    token: DUMMY",
                            "apiVersion: v1\nclusters:\n- name: a\n  cluster: {server: "
                            "'https://a.io:6443'}\nusers:\n- user:\n    token: §" },
                          { "blocks, tags and aliases", "a: &x !DUMMY |\n  DUMMY: 1\nb: *x\n---\nc: 'true'",
                            "a: &x §\nb: *x\n---\nc: 'true'" },
                          { "a token for a key", token + ": 1", "§: 1" } });
  EXPECT_TRUE (contains (fields_of (Masked ("/a.yml", gh)), "4 github.com|users|me|oauth_token gho_DUMMY\n"));
}

TEST (Document, Toml)
{
  check_rows ("/a.toml",
              { { "cargo",
                  "# DUMMY\n[registry]\ntoken = 'DUMMY' # DUMMY\n[registries.\"a.b\"]\nindex = "
                  "\"sparse+https://a.io/\"",
                  "[registry]\ntoken = \"§\"\n\n[registries.\"a.b\"]\nindex = \"sparse+https://a.io/\"" },
                { "nested", "[[a]]\nb.c = {d = [12, # DUMMY\n['''\nDUMMY = 1''']], port = 80, e = true}",
                  "[[a]]\nb.c = {d = [\"§\", [\"§\"]], port = 80, e = true}" },
                { "a token for a key", token + " = ''", "§ = \"\"" } });
  EXPECT_EQ (fields_of (Masked ("/a.toml", "[a]\nb = \"\"\"\nx\\\n  y\\t\"\"\"\nc.d = ['']")),
             "2 a|b xy\t\n5 a|c|d \n");
}

TEST (DotenvSet, Table)
{
  const struct
  {
    const char *why, *text, *value, *expected;
  } rows[] = {
    { "a new file", "", "v", "K=v\n" },
    { "a missing final newline", "A=1", "v", "A=1\nK=v\n" },
    { "CRLF and a BOM",
      "\xef\xbb\xbf"
      "A=1\r\n",
      "v",
      "\xef\xbb\xbf"
      "A=1\r\nK=v\r\n" },
    { "the last one counts", "K=1\n export K = \"2\n3\"  # c\r\nKK=4", "v",
      "K=1\n export K = v  # c\r\nKK=4" },
    { "an empty value", "K= # c\n", "v", "K=v # c\n" },
    { "an empty one before a comment", "K=1 # c\n", "", "K='' # c\n" },
    { "a comment at the quote", "K='1'# c\n", "v", "K=v # c\n" },
    { "not in a comment or a value", "# K=1\nA='\nK=2\n'\n", "v", "# K=1\nA='\nK=2\n'\nK=v\n" },
    { "single quotes", "", "a $b #c", "K='a $b #c'\n" },
    { "double quotes", "", "it's", "K=\"it's\"\n" },
    { "both quotes", "", "'\"", "error: the value holds a carriage return" },
    { "a reference", "", "${A}", "error: the value holds a carriage return" },
    { "an unclosed quote", "A=\"1\n", "v", "error: line 1: a quote is not closed" },
    { "a continued line", "A=1\\\n", "v", "error: a stray quote or backslash" },
    { "not a dotenv file", "hello\n", "v", "error: line 1" },
  };
  for (const auto &row : rows)
    {
      const std::string result = take (c3_harness_dotenv_set (row.text, "K", row.value));
      const bool fails = contains (row.expected, "error: ");
      EXPECT_EQ (fails ? result.substr (0, strlen (row.expected)) : result, row.expected) << row.why;
    }
  for (const char *key : { "", "1A", "A B", "A=B", "A\nB" })
    EXPECT_TRUE (contains (take (c3_harness_dotenv_set ("", key, "v")), "error: a key must"));
}
