# TMK_FEATURE(NAME, YES-OR-NO, REMEDY): adds a line to configure's closing summary.
AC_DEFUN([TMK_FEATURE], [
AS_IF([test "$2" = yes], [tmk_state=on], [tmk_state="OFF: $3"])
tmk_features="$tmk_features
$(printf '  %-24s %s' "$1" "$tmk_state")"])

AC_DEFUN([TMK_PRINT_FEATURES], [
AS_ECHO(["
$PACKAGE_STRING will be installed in $prefix$tmk_features
"])])
