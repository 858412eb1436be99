#include "server/net/tls.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/file.h"

static bool check_readable(const char *path, Error *error) {
    Buffer file = {0};
    bool ok = file_read(path, 1 << 20, &file, error);
    buffer_free(&file);
    return ok;
}

static bool load_certificate(SSL_CTX *context, const Config *config) {
    SSL_CTX_set_default_passwd_cb_userdata(context, ""); /* Or OpenSSL would prompt for one. */
    return SSL_CTX_use_certificate_chain_file(context, config->tls_cert) == 1 &&
           SSL_CTX_use_PrivateKey_file(context, config->tls_key, SSL_FILETYPE_PEM) == 1 &&
           SSL_CTX_check_private_key(context) == 1;
}

bool tls_check(const Config *config, Error *error) {
    if (!config->tls_cert) return true;
    if (!check_readable(config->tls_cert, error) || !check_readable(config->tls_key, error))
        return false;
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    bool ok = context && load_certificate(context, config);
    const char *reason = ERR_reason_error_string(ERR_peek_error());
    ERR_clear_error();
    SSL_CTX_free(context);
    return ok || error_invalid(error, "",
                               "cannot serve TLS: %s must be a PEM certificate, and %s its key, "
                               "with no passphrase (%s)",
                               config->tls_cert, config->tls_key, reason ? reason : "unreadable");
}
