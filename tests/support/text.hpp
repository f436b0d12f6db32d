// Long texts for the tests of limits.
#pragma once

#include <string>

inline std::string
repeat (const std::string &text, size_t times)
{
  std::string all;
  while (times-- > 0)
    all += text;
  return all;
}
