#include "capture/app/request_head.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "util/text.h"

static char *next_line(char **rest)
{
    char *line = strsep(rest, "\n");
    if (line)
        line[strcspn(line, "\r")] = '\0';
    return line;
}

static void read_header(struct request_head *head, char *line)
{
    const char *name = strsep(&line, ":");
    const char **field = !strcasecmp(name, "Host")      ? &head->host
                         : !strcasecmp(name, "Accept")  ? &head->accept
                         : !strcasecmp(name, "Range")   ? &head->range
                         : !strcasecmp(name, "Upgrade") ? &head->upgrade
                                                        : NULL;
    if (field && line)
        *field = line + strspn(line, " \t");
}

bool request_head_parse(struct request_head *head, char *text)
{
    *head = (struct request_head){"", "", "", "", "", "", ""};
    char *version = next_line(&text);
    head->method = strsep(&version, " ");
    char *target = strsep(&version, " ");
    if (!text_starts_with(version, "HTTP/1.") || *target != '/')
        return false;
    for (const char *at = target; *at; at++) {
        if (iscntrl((unsigned char)*at))
            return false;
    }
    head->path = strsep(&target, "?");
    head->query = target ? target : "";
    for (char *line; (line = next_line(&text));)
        read_header(head, line);
    return true;
}
