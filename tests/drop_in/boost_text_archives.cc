// Debian builds Boost.Serialization for libstdc++. For libc++, the part of it that handles streams
// and strings is compiled here from Boost's headers. The rest has no type of either library in its
// interface, and comes from Debian's static library.
#include <boost/archive/detail/archive_serializer_map.hpp>
#include <boost/archive/text_iarchive.hpp>
#include <boost/archive/text_oarchive.hpp>
// The definitions must follow.
#include <boost/archive/impl/archive_serializer_map.ipp>
#include <boost/archive/impl/basic_text_iarchive.ipp>
#include <boost/archive/impl/basic_text_iprimitive.ipp>
#include <boost/archive/impl/basic_text_oarchive.ipp>
#include <boost/archive/impl/basic_text_oprimitive.ipp>
#include <boost/archive/impl/text_iarchive_impl.ipp>
#include <boost/archive/impl/text_oarchive_impl.ipp>

namespace boost::archive {

#ifdef _LIBCPP_VERSION
template class basic_text_iprimitive<std::istream>;
template class basic_text_oprimitive<std::ostream>;
template class basic_text_iarchive<text_iarchive>;
template class basic_text_oarchive<text_oarchive>;
template class text_iarchive_impl<text_iarchive>;
template class text_oarchive_impl<text_oarchive>;
#else
// These construct a std::set that Debian's code uses, so they are compiled for libstdc++.
template class detail::archive_serializer_map<text_iarchive>;
template class detail::archive_serializer_map<text_oarchive>;
#endif

}  // namespace boost::archive
