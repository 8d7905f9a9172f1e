// Named arrays that Python owns. A feature asks for what it needs by name, so a new one needs no new binding.
#pragma once

#include <map>
#include <stdexcept>
#include <string>

namespace topicbtg {

template <class T>
struct Array {
  const T* data = nullptr;
  size_t size = 0;

  const T& operator[](size_t index) const { return data[index]; }
  const T* begin() const { return data; }
  const T* end() const { return data + size; }
  // For an index that may lie past the end, such as the id of a copied word.
  T Or(size_t index, T otherwise) const { return index < size ? data[index] : otherwise; }
};

class Resources {
 public:
  void Add(const std::string& name, const void* data, size_t bytes) { arrays_[name] = {data, bytes}; }

  bool Has(const std::string& name) const { return arrays_.count(name); }

  template <class T>
  Array<T> Get(const std::string& name) const {
    const auto found = arrays_.find(name);
    if (found == arrays_.end()) throw std::invalid_argument("the array " + name + " is missing");
    return {static_cast<const T*>(found->second.first), found->second.second / sizeof(T)};
  }

  std::string Text(const std::string& name) const {
    const Array<char> text = Get<char>(name);
    return {text.data, text.size};
  }

 private:
  std::map<std::string, std::pair<const void*, size_t>> arrays_;
};

}  // namespace topicbtg
