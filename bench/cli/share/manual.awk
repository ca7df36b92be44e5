# Turns a program's --help into its man page. Takes the variables `page`, `version` and `related`.
# It knows GLib's layout, which help2man does not, and needs no tool that a cluster may lack.

function escape(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    gsub(/`/, "\\(ga", text)
    gsub(/\^/, "\\(ha", text)
    return "\\&" text
}

function add(lines) { body = body lines "\n" }

function begin(title) {
    sub(/^(Help|Application) /, "", title)
    sub(/^Example$/, "Examples", title)
    if (toupper(title) != section)
        add(".SH " toupper(title) (title == "Examples" ? "\n.nf" : ""))
    section = toupper(title)
}

NR == 1 || /^$/ { next }

NR == 2 {
    sub(/^ +/, "")
    sub(/\[OPTION[^]]*\]/, "[OPTION...]")
    usage = $0
    next
}

!summary { summary = $0; sub(/\.$/, "", summary); next }

/^[A-Z][A-Za-z ]*:$/ { begin(substr($0, 1, length($0) - 1)); next }

section == "EXAMPLES" { add(escape(substr($0, 3))); next }

/^  / {
    sub(/^ +/, "")
    match($0, /  +/)
    add(".TP\n.B " escape(substr($0, 1, RSTART - 1)) "\n" escape(substr($0, RSTART + RLENGTH)))
    next
}

{ begin("Description"); add(escape($0)) }

END {
    print ".TH " toupper(page) " 1 \"\" \"offbench " version "\"\n.nh\n.ad l"
    print ".SH NAME\n" page " \\- " substr(escape(summary), 3)
    print ".SH SYNOPSIS\n" escape(usage) "\n" body ".fi\n.SH SEE ALSO"
    count = split(related, pages, " ")
    for (i = 1; i <= count; i++)
        print ".BR " pages[i] " (1)" (i < count ? "," : "")
}
