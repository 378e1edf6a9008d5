// What tabcap takes for a secret. The readers import this, and capture/redact/policy.c embeds it. It
// lies here because npm packs no outside file. The object is JSON with comments, for C to parse.
//
// A name is read as its words, in lower case and without digits: "user[API_Key2]" is "user api key".
// It is in a list if its last one, two or three words, joined, are; a plural counts too.
// prettier-ignore
export const SECRET_POLICY = {
  // Whatever stands under these is a secret, unless it reads as a label or a message.
  "passwordNames": [
    "password", "passwd", "pwd", "passphrase", "passcode", "mnemonic", "seedphrase",
    "recoveryphrase", "recoverycode", "backupcode", "securityanswer", "secretanswer", "passwort",
    "kennwort", "motdepasse", "contrasena", "senha", "wachtwoord"
  ],
  // The same, but unless the page sent it, the value needs a digit: a "pin" may be on a map.
  "codeNames": [
    "pass", "pw", "pin", "pincode", "otp", "totp", "otpcode", "totpcode", "mfacode", "facode",
    "twofactorcode", "onetimecode", "verificationcode", "verifycode", "confirmationcode",
    "authcode", "authenticationcode", "authenticatorcode", "authorizationcode", "logincode",
    "resetcode", "smscode", "securitycode", "cvv", "cvc", "csc", "cardcode", "cardverification",
    "cardnumber", "cardnum", "cardno", "ccnumber", "ccnum", "creditcard", "psk"
  ],
  // Made by a machine. In code only a value that looks random counts.
  "tokenNames": [
    "token", "secret", "apikey", "accesskey", "secretkey", "privatekey", "subscriptionkey",
    "authkey", "sessionkey", "signingkey", "encryptionkey", "masterkey", "licensekey",
    "codeverifier", "clientassertion", "samlresponse", "samlart", "sessionid", "sessid", "jwt",
    "csrf", "xsrf", "dpop", "sesskey", "bearer", "authorization"
  ],
  // These have other meanings too, so only a value that looks random counts. The same goes for a
  // name that has one of these, or of those above, before its last word.
  "possibleNames": [
    "auth", "authentication", "session", "sid", "ssid", "sig", "signature", "hmac", "ticket",
    "credential", "assertion", "verifier", "cookie", "appkey", "clientkey", "adminkey",
    "accountkey", "functionskey", "resetkey", "activationkey", "oobcode", "devicecode",
    "invitecode", "invitationcode", "accesscode", "activationcode", "wpnonce",
    "formkey", "crumb", "streamkey", "appcheck", "protectionbypass", "loginchallenge", "tokenhint"
  ],
  // Possible names, but only in what the page sent, or inside an object with a secret's name.
  "requestNames": ["code", "key", "access", "refresh", "invite", "invitation"],
  // These also count at the end of a longer word: "csrfmiddlewaretoken", "jsessionid".
  "endings": ["password", "passwd", "token", "secret", "apikey", "sessionid", "sessid", "csrf"],
  // Last words that change nothing: "password_confirmation".
  "fillers": [
    "confirmation", "confirm", "again", "repeat", "new", "old", "current", "value", "input", "field",
    "raw", "plain", "string", "str", "v"
  ],
  // After one of these, "password" names a switch or a message: "showPassword".
  "verbs": [
    "has", "is", "show", "hide", "toggle", "forgot", "forgotten", "reset", "change", "require",
    "requires", "use", "enter", "invalid", "wrong", "incorrect", "missing", "weak", "remember",
    "save"
  ],
  // What stands under these may look random, and explains bugs.
  "publicNames": [
    "pagetoken", "nexttoken", "continuationtoken", "paginationtoken", "synctoken", "canceltoken",
    "cursortoken", "frametoken", "embeddingtoken", "navigationtoken", "navigationapikey",
    "publickeytoken", "idempotencytoken", "idempotencykey",
    "publickey", "publishablekey", "sitekey", "websocketkey", "websocketaccept", "id", "uuid",
    "guid", "name", "type", "url", "uri", "href", "src", "path", "file", "address", "endpoint",
    "cursor", "commit", "sha", "rev", "revision", "version", "release", "build", "blob", "tree",
    "digest", "checksum", "integrity", "etag", "nonematch", "boundary", "traceparent", "trace",
    "frame", "mappings", "class"
  ],
  // Inside an object with such a name, words are never a secret: {"errors": {"password": "…"}}.
  "messageNames": [
    "error", "message", "validation", "warning", "label", "placeholder", "hint", "translation",
    "locale"
  ],
  // Values that stand for no value. "Bearer undefined" is often the bug.
  "emptyValues": [
    "null", "undefined", "none", "nil", "nan", "true", "false", "yes", "no", "on", "off", "deleted",
    "[object object]", "[object promise]", "redacted", "[filtered]"
  ],
  // A value made of words, one of which is here, is a message or a label.
  "messageWords": [
    "required", "optional", "invalid", "valid", "missing", "expired", "revoked", "incorrect",
    "wrong", "blank", "empty", "short", "weak", "strong", "mismatch", "match", "min", "max",
    "length", "error", "failed", "ok", "unknown", "present", "hidden", "enabled", "disabled",
    "label", "placeholder", "text", "string", "current", "forgot", "reset", "confirm", "enter",
    "must", "should", "is", "not", "too", "be", "the", "your", "please", "include", "omit", "origin",
    "needs", "cannot", "least", "contain", "character", "characters", "does", "has",
    "pending", "granted", "denied", "approved", "declined", "rejected", "accepted", "active",
    "doit", "est", "trop", "muss", "ist", "nicht", "debe", "es", "puede", "deve", "moet"
  ],
  // "Password" in other languages: a translation where it is a value, a secret field as a label.
  "passwordWords": [
    "password", "passwort", "kennwort", "mot de passe", "contraseña", "senha", "palavra-passe",
    "wachtwoord", "hasło", "heslo", "geslo", "lozinka", "lösenord", "passord", "adgangskode",
    "kodeord", "salasana", "parool", "parola", "jelszó", "şifre", "contrasenya", "пароль",
    "密码", "密碼", "パスワード", "비밀번호", "סיסמה", "كلمة المرور"
  ],
  // A long random segment that follows one of these in a path is a secret.
  "routeWords": [
    "auth", "login", "signin", "sso", "magic", "magiclink", "token", "otp", "reset", "password",
    "recover", "recovery", "invite", "invitation", "join", "accept", "verify", "verification",
    "confirm", "confirmation", "activate", "activation", "unlock", "unsubscribe", "webhook"
  ],
  // A field with one of these in its label, name or autocomplete is secret, as is one with a
  // password's or a code's name.
  "fieldPhrases": [
    "password", "passphrase", "passcode", "pin", "otp", "totp", "one time code", "one time pin",
    "digit code", "verification code", "authentication code", "authenticator code", "login code",
    "sms code", "fa code", "mfa code", "factor code", "recovery code", "backup code",
    "security code", "cvv", "cvc", "csc", "card verification", "card number", "card no", "cc number",
    "api key", "secret key", "private key", "client secret", "access token", "api token",
    "kartennummer", "kreditkartennummer", "sicherheitscode", "numéro de carte", "code de sécurité",
    "número de tarjeta", "código de seguridad"
  ],
  // Unless one of these follows it: "Password hint".
  "fieldExceptions": ["hint", "length", "policy", "name", "title", "label", "reset", "manager"],
  // A key's prefix, and the least number of letters, digits, "-" and "_" that follow it.
  "keyPrefixes": {
    "AKIA": 16, "ASIA": 16, "AIza": 35, "GOCSPX-": 24, "ya29.": 30, "1//0": 40,
    "ghp_": 30, "gho_": 30, "ghu_": 30, "ghs_": 30, "ghr_": 30, "github_pat_": 40,
    "glpat-": 20, "gldt-": 20, "glrt-": 20, "glptt-": 20, "glsa_": 30, "glc_": 30,
    "sk_live_": 10, "sk_test_": 10, "rk_live_": 10, "rk_test_": 10, "whsec_": 20,
    "xoxb-": 20, "xoxp-": 20, "xoxa-": 20, "xoxr-": 20, "xoxs-": 20, "xoxc-": 20, "xoxe-": 20,
    "xapp-": 20, "hooks.slack.com/services/": 30,
    "sk-": 32, "hf_": 30, "gsk_": 40, "xai-": 40, "pplx-": 40, "r8_": 30,
    "npm_": 36, "pypi-": 50, "rubygems_": 40, "dckr_pat_": 20, "SG.": 40, "xkeysib-": 60,
    "shpat_": 32, "shpca_": 32, "shppa_": 32, "shpss_": 32, "sq0atp-": 22, "sq0csp-": 40,
    "dop_v1_": 60, "doo_v1_": 60, "dor_v1_": 60, "dp.pt.": 40, "hvs.": 24, "hvb.": 24,
    "lin_api_": 40, "ntn_": 40, "figd_": 30, "PMAK-": 50, "ATATT": 100, "sntrys_": 40,
    "sntryu_": 40, "sbp_": 40, "sb_secret_": 20, "pscale_tkn_": 30, "pscale_pw_": 30, "pul-": 40,
    "nfp_": 36, "NRAK-": 27, "dapi": 32, "tskey-": 20, "AGE-SECRET-KEY-1": 58,
    "sk.": 60, "sk_": 32, "secret_": 40, "phx_": 40, "nvapi-": 40, "tvly-": 30, "pcsk_": 40,
    "lsv2_": 40, "vercel_blob_rw_": 30, "fo1_": 40, "glft-": 20, "glcbt-": 20, "gloas-": 40
  },
  // A card number's first digits, from and to, and its length. It must pass Luhn's check too.
  "cards": [
    [4000, 4999, 16], [5100, 5599, 16], [2221, 2720, 16], [3400, 3499, 15], [3700, 3799, 15],
    [6011, 6011, 16], [6440, 6599, 16], [6200, 6299, 16], [3528, 3589, 16], [3000, 3059, 14],
    [3600, 3699, 14], [3800, 3899, 14], [2200, 2204, 16], [6759, 6763, 16], [6060, 6085, 16]
  ]
};
