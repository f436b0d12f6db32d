// Starts servers.py, whose servers listen on loopback.
#pragma once

#include "support/scratch.hpp"

#include <memory>

// Their certificate is cert.pem in `folder`, for `names` such as "DNS:localhost,IP:127.0.0.1". Once they
// listen, they print their ports and then "ready".
inline std::unique_ptr<Process>
launch_servers (const Scratch &scratch, const std::string &folder, const std::string &names)
{
  scratch.run ({ "openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                 "-subj", "/CN=test", "-addext", "subjectAltName=" + names, "-keyout", folder + "/key.pem",
                 "-out", folder + "/cert.pem" });
  return std::make_unique<Process> (
      Words{ "/usr/bin/python3", "-B", source_path ("tests/proxy/servers.py"), folder }, folder, scratch.env);
}
