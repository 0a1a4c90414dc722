#!/bin/sh
# Put SVM Desktop in this user's menu, and have .svmproj files open with it.
# Usage: add-to-menu.sh [PROGRAM | --remove]
# A shell script, since the bundle's users may have no Python.
set -eu

here=$(dirname "$(realpath "$0")")
share=${XDG_DATA_HOME:-$HOME/.local/share}
entry=$share/applications/svm-desktop.desktop
icon=$share/icons/hicolor/scalable/apps/svm-desktop.svg
type=$share/mime/packages/svm-desktop.xml

if [ -f "$here/svm-desktop.svg" ]; then # in a bundle
    drawing=$here/svm-desktop.svg
    program=${1:-$here/../svm-desktop}
else # in a clone
    drawing=$here/../../resources/icons/svm-desktop.svg
    program=${1:-$here/../../.venv-app/bin/svm-desktop}
fi

if [ "$program" = --remove ]; then
    rm -f "$entry" "$icon" "$type"
    echo "SVM Desktop is no longer in the menu."
elif [ -f "$program" ] && [ -x "$program" ]; then
    # A desktop entry unescapes twice: once as a value, once as a quoted argument.
    quoted=$(realpath -s "$program" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    install -D -m 644 "$drawing" "$icon"
    install -D -m 644 "$here/svm-desktop.xml" "$type"
    mkdir -p "$share/applications"
    grep -v '^Exec=' "$here/svm-desktop.desktop" >"$entry"
    # Through env, since GLib looks for the program before it turns %% back into %.
    printf 'Exec=env "%s" %%f\n' "$quoted" >>"$entry"
    echo "SVM Desktop is now in the menu."
else
    echo "There is no program at $program. Give the path of svm-desktop." >&2
    exit 1
fi

refresh() {
    if command -v "$1" >/dev/null && [ -d "$2" ]; then "$1" "$2"; fi
}
refresh update-mime-database "$share/mime"
refresh update-desktop-database "$share/applications"
