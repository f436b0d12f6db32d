// A parsed document as plain C++ data.
#pragma once

#include "secrets/document-harness.h"
#include "support/scratch.hpp"

struct Masked
{
  struct Field
  {
    std::string path, value, shown, line; // The steps of the path are joined by "|".
  };
  struct Secret
  {
    std::string key, value, stand_in;
  };

  Masked (const std::string &file, const std::string &text, const char *template_text = nullptr)
  {
    c3_harness_mask (file.c_str (), text.data (), text.size (), template_text, add, this);
  }

  std::string copy, error;
  std::string left_out; // Such as "2 3 ".
  std::vector<Field> fields;
  std::vector<Secret> secrets;

private:
  static void add (const char *const *words, void *data)
  {
    auto &self = *static_cast<Masked *> (data);
    const std::string kind = words[0];
    if (kind == "field")
      self.fields.push_back ({ words[1], words[2], words[3], words[4] });
    else if (kind == "secret")
      self.secrets.push_back ({ words[1], words[2], words[3] });
    else if (kind == "left out")
      self.left_out += std::string (words[1]) + " ";
    else
      (kind == "copy" ? self.copy : self.error) = words[1];
  }
};
