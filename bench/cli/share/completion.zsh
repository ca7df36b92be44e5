#compdef offbench offbench-collector
# Hands over to the completion for bash, which is installed in the same prefix.
autoload -Uz bashcompinit && bashcompinit
emulate ksh -c "source ${(q)${(%):-%x}:A:h:h:h}/bash-completion/completions/offbench"
_bash_complete -o default -F _offbench_complete
