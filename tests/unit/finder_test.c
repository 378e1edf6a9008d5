/* What is taken for a secret in a text, and what is not. In a case, «…» frames what must be masked,
 * and all else must stay. "@" inside the frame stands for something random, and "¦" for nothing: it
 * keeps a made-up key from looking real in this file. */
#include "capture/redact/redactor.h"
#include "capture/redact/values.h"
#include "tests/unit/unit.h"
#include "util/base64.h"

#define BASE62 "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789"

static void append_random(struct buffer *out, uint64_t *seed, const char *alphabet, size_t size)
{
    for (size_t i = 0; i < size; i++)
        buffer_putc(out, alphabet[seeded_below(seed, strlen(alphabet))]);
}

/* Every stand-in is "#" in `expected`. "^" outside a frame is something random that stays. */
static void expand(const char *form, uint64_t *seed, struct buffer *text, struct buffer *expected)
{
    for (bool hidden = false; *form; form++) {
        size_t before = text->size;
        if (text_starts_with(form, hidden ? "»" : "«")) {
            buffer_puts(expected, hidden ? "" : "#");
            hidden = !hidden;
            form++;
        } else if (text_starts_with(form, "¦")) {
            form++;
        } else if (*form == (hidden ? '@' : '^')) {
            append_random(text, seed, BASE62, 40);
        } else {
            buffer_putc(text, *form);
        }
        if (!hidden && text->size > before)
            buffer_append(expected, text->data + before, text->size - before);
    }
}

static char *masked_plainly(const char *text, struct place place)
{
    struct secrets secrets = {0};
    struct buffer masked = {0}, plain = {0};
    learn_secrets(&secrets, span_of(text), place);
    struct redactor *redactor = redactor_new(&secrets, (struct redactor_options){0});
    if (redactor_mask(redactor, span_of(text), (struct masking){place}, &masked))
        text = masked.data;
    for (size_t length; *text; text += length ? length : 1) {
        length = text_starts_with(text, REDACTED) ? 0 : stand_in_length(text);
        buffer_putc(&plain, length ? '#' : *text);
    }
    redactor_free(redactor);
    secrets_free(&secrets);
    buffer_free(&masked);
    return buffer_release(&plain);
}

static int count_wrong(const char *form, struct place place)
{
    int wrong = 0;
    for (uint64_t round = 0; round < 20 && !wrong; round++) {
        struct buffer text = {0}, expected = {0};
        uint64_t seed = round;
        expand(form, &seed, &text, &expected);
        char *masked = masked_plainly(text.data, place);
        wrong = strcmp(masked, expected.data) != 0;
        if (wrong)
            print_error("  from %s\n  came %s\n", form, masked);
        free(masked);
        buffer_free(&text);
        buffer_free(&expected);
    }
    return wrong;
}

#define ASSERT_CASES(from, ...)                                             \
    do {                                                                    \
        static const char *const cases[] = {__VA_ARGS__};                   \
        int wrong = 0;                                                      \
        for (size_t i = 0; i < COUNT_OF(cases); i++)                        \
            wrong += count_wrong(cases[i], (struct place){.origin = from}); \
        assert_int_equal(wrong, 0);                                         \
    } while (0)

/* NOLINTBEGIN(bugprone-suspicious-missing-comma): a long case takes two lines */

TEST(urls)
{
    ASSERT_CASES(
        ORIGIN_SENT, "https://h/p?page=2&api_key=«K%2F1»#access_token=«@»&token_type=Bearer",
        "https://me:«p%40ss»@h/?next=%2Fa%3Ftoken%3D«@»%26a%3D1&b=2",
        "https://«@»@git.example/a.git", "https://ada@h/", "http://h:8080/a@b",
        "/cas?service=x&ticket=«ST-1-@»", "/issues?ticket=PROJ-1234&key=name&code=US",
        "/callback?code=«@»&state=^", "/confirm?code=«739184»", "/error?code=404",
        "/ok;jsessionid=«@»?a=1", "/a.pdf?X-Amz-Expires=300&X-Amz-Signature=«@»",
        "/a?sv=2022-11-02&sig=«@%2B@%3D»", "/list?pageToken=^&next_token=^",
        "/q?variables=%7B%22token%22%3A%22«@»%22%2C%22id%22%3A7%7D", "/auth/magic/«@»",
        "/reset-password/«@»?lang=en", "/#/invite/«@»/accept",
        "/accounts/reset/MQ/«c5x9kq-0f3a9c21e87b44d19a6e5c0d2b7f8e13»/",
        "/invitations/«3f2b8c1e-7d4a-4e9b-a6c5-0e1d2f3a4b5c»", "/sign-in/«@»",
        "/auth/users/3f2b8c1e-7d4a-4e9b-a6c5-0e1d2f3a4b5c", "/orders/^/confirm",
        "/acme/auth/commit/9c75e12f0b3a4d5e6f708192a3b4c5d6e7f80912", "/login/assets/index-^.js",
        "/login/^.css", "/reset-password/check-your-email-inbox",
        "/a?token=undefined&password=&secret=null", "/a?token=[redacted]");
}

TEST(requests)
{
    ASSERT_CASES(
        ORIGIN_SENT, "user%5Bpassword%5D=«a+b»&name=x&password_confirmation=«a+b»",
        "password=«it's(a),secret»&remember=1", "card%5Bcvc%5D=«737»&card%5Bexp_month%5D=12",
        "{\"password\":\"«sunshine»\",\"note\":\"sunshine all day\"}",
        "{\"password\":\"«Größe-77 é»\",\"echo\":\"bad «Größe-77 é» here\"}",
        "{\"password\":\"«correct horse battery»\"}", "{\"pwd\":\"«a\\\"b\\\\»\",\"b\":\"c\"}",
        "{\"pin\":\"«4821»\",\"port\":4821,\"max_tokens\":4096,\"showPassword\":\"later\"}",
        "{\"fields\":[{\"name\":\"password\",\"value\":\"«lamp»\"},{\"name\":\"a\",\"value\":\"b\"}"
        "]}",
        "[{\"value\":\"«lamp»\",\"key\":\"db_password\"},{\"value\":\"kept\",\"key\":\"db_host\"}]",
        "{\"query\":\"mutation{login(email:\\\"a@b.c\\\",password:\\\"«lamp»\\\"){token}}\"}",
        "mutation($password: String!) {\n  login(\npassword: $password) { token }\n}",
        "--b\r\nContent-Disposition: form-data; name=\"password\"\r\n\r\n«P w»\r\n--b\r\n"
        "Content-Disposition: form-data; name=\"user\"\r\n\r\nada\r\n--b--",
        "<Login><User>ada</User><wsse:Password Type=\"Text\">«lamp»</wsse:Password></Login>",
        "<a><Password><![CDATA[«l&mp»]]></Password><Code>7</Code></a>",
        "<member><name>password</name><value>«lamp»</value></member>",
        "<param name=\"password\">«lamp»</param><param name=\"user\">ada</param>",
        "CONNECT\naccept-version:1.2\nlogin:ada\npasscode:«guest»\nAuthorization:Bearer «@»\n\n",
        "40{\"token\":\"«@»\"}", "{\"payload\":{\"Authorization\":\"Bearer «abc»\"}}",
        "{\"Authorization\":\"Bearer undefined\"}",
        "{\"code\":\"«@»\",\"grant_type\":\"authorization_code\"}");
}

TEST(responses_and_logs)
{
    ASSERT_CASES(
        ORIGIN_DATA,
        "{\"token_type\":\"Bearer\",\"idToken\": \"«@\\/@»\",\"key\":\"^\",\"expires_in\":3600}",
        "{\"password\":\"«sunshine»\",\"weather\":\"sunshine\"}", "{\"password\":\"«Sunshine»\"}",
        "{\"password\":\"«Summer2024!»\"} and again «Summer2024!»",
        "{\"mnemonic\":\"«legal winner thank year wave sausage»\"}",
        "{\"recovery_codes\":[\"«abcde-fghij»\", \"«@»\"],\"tokens\":[\"the\",\"quick\"]}",
        "{\"api_keys\":[{\"id\":\"^\",\"key\":\"«@»\"}],\"key\":\"^\"}",
        "{\"secret_key_base\":\"«@»\",\"session\":\"«@»\",\"session_name\":\"^\"}",
        "{\"secret\":\"«@»",
        "data: {\"body\":\"{\\\"secret\\\":\\\"«@»\\\"}\",\"u\":\"/?a=1\\u0026sig=«@»\"",
        "<meta name=\"csrf-token\" content=\"«@»\"><meta name=\"csrf-param\" "
        "content=\"authenticity_token\">",
        "<meta content='«@»' name='_csrf'><meta name=\"build\" content=\"^\">",
        "<input type=hidden name=_token value=«@»><input name=q value=^>",
        "<input value=\"«@»\" type=\"hidden\"\n name=\"__RequestVerificationToken\" />",
        "<input type=\"password\" value=\"«lamp»\"><input value=\"kept\">",
        "<div data-props=\"{&quot;apiToken&quot;:&quot;«@»&quot;}\" data-api-key=\"«@»\">",
        "<script>push([1,\"5:{\\\"a\\\":\\\"{\\\\\\\"accessToken\\\\\\\":\\\\\\\"«@»\\\\\\\"}\\\"}"
        "\"])</script>",
        "<a href=\"/?x=1&amp;code=«@»\">", "<add key=\"ApiKey\" value=\"«@»\"/>",
        "API_KEY=«@»\nDB_PASSWORD=«lamp»\nPORT=80", "db:\npassword: «lamp»\nport: 80",
        "signing in user=ada password=«lamp» ok", "token: «@»", "[\"x-api-key\",\"«@»\"]",
        "{\"cookie\":\"theme=«dark»; sid=«@»\"} in the dark", "array('password' => '«lamp»')",
        "<tr><th>DB_PASSWORD</th>\n<td>«Otter785!epc»</td></tr><tr><th>BUILD</th><td>^</td></tr>",
        "<td>SECRET_KEY</td><td class=\"code\"><pre>&#x27;«@»&#x27;</pre></td>",
        "<dt>API key</dt><dd><code>«@»</code></dd>",
        "{\"password\":{\"digest\":\"«@»\",\"algorithm\":\"sha-256\"},\"digest\":\"^\"}",
        "otpauth://totp/a?secret=«JBSWY3DPEHPK3PXP»&issuer=a", "postgres://u:«lamp»@db/x");
}

TEST(what_explains_a_bug_stays)
{
    ASSERT_CASES(
        ORIGIN_DATA,
        "{\"login\":{\"email\":\"Email\",\"password\":\"Password\",\"forgotPassword\":\"Forgot?\"}"
        "}",
        "{\"password\":\"Passwort\",\"token\":\"Jeton\",\"apiKey\":\"Clé d'API\",\"pin\":\"PIN\"}",
        "{\"password\":\"Mot de "
        "passe\",\"newPassword\":\"新しいパスワード\",\"secret\":\"Geheimnis\"}",
        "{\"password\":\"密码至少8位\",\"confirmPassword\":\"Mindestens 8 Zeichen\"}",
        "{\"errors\":{\"password\":\"must contain a digit\",\"pwd\":\"obligatoire\"}}",
        "{\"password\":[\"is too short (minimum is 8 characters)\",\"required\"]}",
        "{\"password\":\"too_short\",\"token\":\"expired\",\"secret\":\"auth.secret.title\"}",
        "{\"token\":\"USDC\",\"auth\":\"basic\",\"pin\":\"top-left\",\"session\":\"morning\"}",
        "{\"token_endpoint\":\"https://id.example/token\",\"password\":\"/account/password\"}",
        "{\"password\":\"********\",\"token\":null,\"total_tokens\":123456,\"password\":8}",
        "{\"commit\":\"9c75e12f0b3a4d5e6f708192a3b4c5d6e7f80912\",\"file\":\"index-BxK3_9aZ.js\"}",
        "{\"cardNumber\":\"Card number\",\"cvc\":\"Security code\",\"signature\":\"f(a, b)\"}",
        "<label id=\"password\" for=\"p\">Password</label><input name=password "
        "placeholder=\"Password:\" id=\"p\">",
        "resetPassword failed: Invalid token: expired, at dashboard.js:6",
        "Authorization: Bearer undefined, or Bearer null; use a Bearer token. Basic settings",
        "WWW-Authenticate: Bearer realm=\"api\", error=\"invalid_token\"",
        "SyntaxError: Unexpected token '<', \"<!doctype \"... is not valid JSON",
        "<tr><th>Password</th><td>Required</td></tr><tr><td>Token</td><td>ETH</td></tr>",
        "<th>Token</th><th>^</th><td>Password</td><td></td><td>^</td><td>Secret</td><td",
        "{\"authorization\":\"pending\",\"token\":\"--color-primary-500\"}",
        "Wrong password: try again", "[\"password\",\"password2\"]",
        "at 1766681859123450, order 4000056655665557, ratio 0.4000056655665556",
        "{\"id\":4000056655665556}", "class=\"sk-circle-bounce-delay-animation-large-size-blue\"");
}

TEST(code)
{
    ASSERT_CASES(
        ORIGIN_CODE,
        "const API_KEY = '«@»', a={apiToken:`«@»`,token:\"keyword\"};c[\"secret\"]=\"«@»\"",
        "login({password:\"«hunter22»\"});localStorage.setItem(\"token\",\"«@»\")",
        "log(\"token:\",t,\"password: \"+p+\"\");u=\"/a?token=\"+t+\"&b\";v=`/a?token=${t}`",
        "a&&(password=e.value,token=get());x={token:t,password:e.password,secret:f(1)}",
        "i={type:\"password\",name:\"password\",autoComplete:\"current-password\",value:p}",
        "fetch(u,{credentials:\"include\",headers:{Authorization:\"Bearer \"+t,a:`Bearer ${t}`}})",
        "e.PASSWORD=\"password\",e.RESET_PASSWORD=\"RESET_PASSWORD\",s={password:\"#password\"}",
        "if(token===\"^\")n=4000056655665556", "t.startsWith(\"-----BEGIN PRIVATE KEY-----\")");
}

TEST(shapes)
{
    ASSERT_CASES(
        ORIGIN_DATA, "got «eyJ¦hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.@».",
        "%20«eyJ¦hbGciOiJkaXIifQ..@.@.@»",
        "-----BEGIN RSA PRI¦VATE KEY-----\n«@\n@==»\n-----END RSA PRIVATE KEY-----",
        "{\"pem\":\"-----BEGIN PRI¦VATE KEY-----\\n«@\\n@»\\n-----END PRIVATE KEY-----\\n\"}",
        "-----BEGIN CERTIFICATE-----\n^\n-----END CERTIFICATE-----",
        "sent Bearer «@», and Basic «bWU6c2VzYW1l»", "{\"a\":\"Bearer «@\\/@»\"}",
        "paid with «4000056655665556» or «5555 5555 5555 4444» or «3782-822463-10005».",
        "«gh¦p_@» «sk¦_live_@» «AK¦IAIOSFODNNQEXAMPLE» «xo¦xb-1234567890-@» «sk¦-proj-@»",
        "«AI¦za@», «S¦G.@.@», https://hooks.sl¦ack.com/services/«T0A1/B0C2/@»", "pk_live_^");
}

TEST(a_name_need_not_touch_its_value)
{
    ASSERT_CASES(ORIGIN_CODE, "const clientSecret =\n  \"«@»\", a = {accessToken:\n  '«@»'}",
                 "const apiKey: string = \"«@»\", hash: string = \"^\"",
                 "t = env.TOKEN || \"«@»\", k = o.apiKey??\"«@»\", p = o.password || \"none\"");
    ASSERT_CASES(ORIGIN_SENT, "mutation { login(password: \"\"\"«lamp»\"\"\") { token } }",
                 "<member><name>password</name><value><string>«lamp»</string></value></member>");
    ASSERT_CASES(ORIGIN_DATA,
                 "<key>password</key><string>«lamp»</string><key>user</key><string>ada</string>",
                 "db:\n  password: «marigold»\n  pwd: required\n", "aws_secret_access_key = «@»\n",
                 "token = undefined, password = too short", "API key '«@1»' is wrong; cache key ^",
                 "[{\"_1\":2},\"accessToken\",\"«@1»\",\"token\",\"utf8mb4\"]",
                 "{\"crv\":\"P-256\",\"d\":\"«@»\",\"kty\":\"EC\",\"x\":\"^\"}", "{\"d\":\"^\"}");
}

TEST(rare_shapes_and_their_likenesses)
{
    ASSERT_CASES(
        ORIGIN_DATA, "n=«4012+8888+8888+1881»&a=1", "{\"card\":{\"number\":\"«4222222222222»\"}}",
        "{\"pan\":\"«6200000000000000000»\"}", "{\"row\":\"6200000000000000000\"}",
        "{\"id\":\"4532015112830366\"}", "{\"token\":\"color.primary.500\"}",
        "-----BEGIN PGP PRI¦VATE KEY BLOCK-----\n«Version: A.js v4.1\n\n@»\n-----END",
        "{\"password\":\"needs one more special character\"}",
        "{\"mnemonic\":\"«wrong year wave legal error thank zoo cat sausage worth use lab»\"}");
}

TEST(headers)
{
    static const char *const cases[][2] = {
        {"Authorization", "Bearer «T»"},
        {"Authorization", "Bearer undefined"},
        {"Authorization", "Bearer [object Object]"},
        {"Authorization", "Bearer "},
        {"Authorization", "«@»"},
        {"proxy-authorization", "Basic «bWU6cHc=»"},
        {"Authorization", "AWS4-HMAC-SHA256 «Credential=a/b, Signature=@»"},
        {"Cookie", "a=«1»; b=\"«x%20y»\"; token=undefined; empty="},
        {"Set-Cookie", "a=«A»; Path=/app; Expires=Wed, 21 Oct 2026 07:28:00 GMT\nb=«B=»; Secure"},
        {"Set-Cookie", "a=«A»; Max-Age=0, b=«B»; SameSite=Lax"},
        {"Set-Cookie", "csrftoken=«@»;Path=/;HttpOnly"},
        {"Cookie", "token=«@»; theme=«dark»"},
        {"X-Api-Key", "«K»"},
        {"X-Auth", "«@»"},
        {"X-Hub-Signature-256", "«sha256=@»"},
        {"X-RateLimit-Remaining-Tokens", "399900"},
        {"X-Request-Id", "^"},
        {"ETag", "\"^\""},
        {"Location", "/back?code=«@»"},
        {"Access-Control-Allow-Credentials", "true"},
        {"Access-Control-Allow-Headers", "authorization, x-api-key"},
        {"Sec-WebSocket-Protocol", "graphql-transport-ws, v12.stomp, access_token, «lamp», «a.@»"},
        {"Sec-WebSocket-Key", "^"},
    };
    int wrong = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct span name = span_of(cases[i][0]);
        wrong += count_wrong(cases[i][1], (struct place){ORIGIN_DATA, PLACE_HEADER, name});
        wrong += count_wrong(cases[i][1], (struct place){ORIGIN_SENT, PLACE_HEADER, name});
    }
    assert_int_equal(wrong, 0);
}

TEST(a_number_in_json_becomes_a_string)
{
    static const char *const cases[][2] = {
        {"{\"otp\":739184,\"n\":739184}", "{\"otp\":\"#\",\"n\":739184}"},
        {"\"{\\\"cvc\\\": 737}\"", "\"{\\\"cvc\\\": \\\"#\\\"}\""},
        {"{\"number\":4000056655665556}", "{\"number\":\"#\"}"},
        {"{\"backup_codes\":[11223344,55667788]}", "{\"backup_codes\":[\"#\",\"#\"]}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *masked = masked_plainly(cases[i][0], (struct place){ORIGIN_SENT});
        assert_string_equal(masked, cases[i][1]);
        free(masked);
    }
}

TEST(json_in_base64_is_searched)
{
    static const char json[] = "{\"user\":\"ada\",\"password\":\"lamp\",\"n\":1}";
    struct buffer digits = {0}, decoded = {0};
    base64_encode(&digits, json, strlen(json));
    char *masked = masked_plainly(digits.data, (struct place){0});
    base64_decode(&decoded, masked, strlen(masked));
    assert_drained(&decoded, "{\"user\":\"ada\",\"password\":\"****\",\"n\":1}");
    free(masked);
    buffer_free(&digits);
}

TEST(keys_look_random_and_words_do_not)
{
    static const char *const alphabets[] = {BASE62,
                                            BASE62 "+/",
                                            BASE62 "-_",
                                            "0123456789abcdef",
                                            "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567",
                                            "abcdefghijklmnopqrstuvwxyz0123456789"};
    uint64_t seed = 3;
    for (size_t i = 0; i < COUNT_OF(alphabets); i++) {
        int missed[2] = {0};
        for (int round = 0; round < 20000; round++) {
            struct buffer key = {0};
            append_random(&key, &seed, alphabets[i], round % 2 ? 32 : 16);
            missed[round % 2] += !value_looks_random(span_of(key.data));
            buffer_free(&key);
        }
        /* Of 10,000 with 16 characters, and with 32. */
        assert_in_range(missed[0], 0, 300);
        assert_in_range(missed[1], 0, 10);
    }
    static const char *const words[] = {"enterprise",
                                        "Europe/Berlin",
                                        "internationalization",
                                        "ForgotPasswordController",
                                        "new-checkout-flow-v2",
                                        "2026-12-25T10:00:00.000Z",
                                        "1920x1080",
                                        "en-US,de-DE,fr-FR",
                                        "ada.lovelace@example.com",
                                        "https://app.example.com/a1b2c3d4e5",
                                        "/checkout/step2",
                                        "XMLHttpRequest",
                                        "getElementsByTagNameNS",
                                        "1766681859123",
                                        "v2.14.0-beta.3",
                                        "utf8mb4",
                                        "strengths",
                                        "Geheimnis",
                                        "wachtwoord",
                                        "CheckTurboshaftWord32Type",
                                        "OAuth2AuthorizationCode",
                                        "INVALID_GRANT",
                                        "x86_64-linux-gnu",
                                        "dashboard2024"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (value_looks_random(span_of(words[i])))
            fail_msg("%s looks random", words[i]);
    }
}

/* NOLINTEND(bugprone-suspicious-missing-comma) */

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(urls),
        cmocka_unit_test(requests),
        cmocka_unit_test(responses_and_logs),
        cmocka_unit_test(what_explains_a_bug_stays),
        cmocka_unit_test(code),
        cmocka_unit_test(shapes),
        cmocka_unit_test(a_name_need_not_touch_its_value),
        cmocka_unit_test(rare_shapes_and_their_likenesses),
        cmocka_unit_test(headers),
        cmocka_unit_test(a_number_in_json_becomes_a_string),
        cmocka_unit_test(json_in_base64_is_searched),
        cmocka_unit_test(keys_look_random_and_words_do_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
