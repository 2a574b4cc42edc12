#pragma once

#include <stop_token>

#include "pages.hpp"
#include "tables.hpp"

namespace devknowledge::mirror {

/// Makes the tables in an empty database.
void create_index(Database& database);

/// Makes the index agree with the files, and reads only those whose stamps have changed. After a
/// stop it keeps what it has done, and fails with CANCELLED. Such errors are left in the database.
/// The result is an error only for a page that cannot be read. The other pages are then indexed.
Status update_index(Database& database, const corpus::Folder& folder, const Listing& listing,
                    const std::stop_token& stop);

}  // namespace devknowledge::mirror
