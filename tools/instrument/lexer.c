#include "tools/instrument/lexer.h"

#include "tools/instrument/words.h"

#include <string.h>

static const char blanks[] = " \t\r\f";

/* Compilers bracket inline assembly with comments. */
static char *skip_line_comment(struct tmk_lexer *lexer, char *comment)
{
    char *end = strchrnul(comment, '\n');
    comment += strspn(comment, blanks);
    size_t length = end - comment;
    if (tmk_is_among(comment, length, "APP "))
        lexer->by_hand = true;
    if (tmk_is_among(comment, length, "NO_APP "))
        lexer->by_hand = false;
    return end;
}

static char *blank_block_comment(char *comment)
{
    char *end = strstr(comment + 2, "*/");
    size_t length = end ? (size_t)(end + 2 - comment) : strlen(comment);
    return (char *)memset(comment, ' ', length) + length;
}

static char *skip_string(char *at)
{
    for (at++; *at && *at != '"'; at++)
        if (*at == '\\' && at[1])
            at++;
    return *at ? at + 1 : at;
}

static char *skip_character_constant(char *at)
{
    at += at[1] == '\\' ? 2 : 1;
    if (*at && *at != '\n')
        at++;
    return *at == '\'' ? at + 1 : at;
}

static char *find_start(struct tmk_lexer *lexer)
{
    char *at = lexer->text + lexer->position;
    if (lexer->in_comment)
        at = strchrnul(at, '\n');
    lexer->in_comment = false;
    for (;;) {
        at += strspn(at, " \t\r\f\n;");
        if (at[0] == '/' && at[1] == '*')
            at = blank_block_comment(at);
        else if (*at == '#' || *at == '/')
            at = skip_line_comment(lexer, at + 1);
        else
            return at;
    }
}

static char *find_end(char *at)
{
    for (;;) {
        at += strcspn(at, "\n;#\"'/");
        if (*at == '"')
            at = skip_string(at);
        else if (*at == '\'')
            at = skip_character_constant(at);
        else if (*at == '/')
            at = at[1] == '*' ? blank_block_comment(at) : at + 1;
        else
            return at;
    }
}

bool tmk_lexer_next(struct tmk_lexer *lexer, struct tmk_token *token)
{
    char *start = find_start(lexer);
    if (!*start)
        return false;
    char *name_end = start + tmk_name_length(start);
    char *end = name_end + strspn(name_end, blanks);
    bool is_label = name_end != start && *end == ':';
    if (!is_label)
        end = find_end(start);
    lexer->in_comment = *end == '#';
    lexer->position = end - lexer->text + (*end != '\0');

    while (end > start && strchr(blanks, end[-1]))
        end--;
    *end = '\0';
    *token = (struct tmk_token){.text = start,
                                .start = start - lexer->text,
                                .end = is_label ? lexer->position : (size_t)(end - lexer->text),
                                .is_label = is_label,
                                .by_hand = lexer->by_hand};
    return true;
}
