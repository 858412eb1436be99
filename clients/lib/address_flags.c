#include "lib/address_flags.h"

#include <stdlib.h>
#include <string.h>

#include "lib/tls_verify.h"

static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool read_link(const char *flag, Address *address, Error *error) {
    const char *url = variable("CAROM_URL");
    if (flag || !url) return address_parse(flag ? flag : ADDRESS_DEFAULT, address, error);
    return address_parse(url, address, error) || error_prefix(error, "CAROM_URL: ");
}

static bool read_token(const char *const *values, Address *address, Error *error) {
    if (values[ADDRESS_TOKEN_FILE])
        return token_read_file(values[ADDRESS_TOKEN_FILE], &address->token, error);
    const char *token = variable("CAROM_TOKEN");
    if (!token || (values[ADDRESS_URL] && address->token.text[0])) return true;
    return token_parse(token, &address->token, error) || error_prefix(error, "CAROM_TOKEN: ");
}

static void hide_tokens(char **arguments) {
    for (; *arguments; arguments++) {
        char *fragment = strchr(*arguments, '#');
        if (fragment && strstr(fragment, "token=")) memset(fragment, 0, strlen(fragment));
    }
}

bool address_resolve(const char *const values[ADDRESS_FLAG_COUNT], char **arguments,
                     Address *address, Error *error) {
    const char *table = values[ADDRESS_TABLE], *ca_file = values[ADDRESS_CA_FILE];
    bool ok = read_link(values[ADDRESS_URL], address, error);
    hide_tokens(arguments);
    address->ca_file = ca_file;
    return ok && read_token(values, address, error) &&
           (!table || address_set_table(address, table, error)) &&
           (!ca_file || tls_check_ca_file(ca_file, error));
}
