# shellcheck shell=bash
# Completion for offbench and offbench-collector, in bash and in zsh's emulation of it. Whatever
# it offers comes from the program's --help and from `offbench list`.

# The first words under a heading of $help.
_offbench_section() { sed -n "/^$1:\$/,/^\$/s/^  \([^ ]*\).*/\1/p" <<<"$help"; }

_offbench_choices() { grep -oE '[a-z0-9]+([|][a-z0-9]+)+' <<<"$1" | tr '|' '\n'; }

_offbench_list() { "$program" list "$1" --format csv 2>/dev/null | sed '1d; s/,.*//'; }

# What an option takes, given its line of $help.
_offbench_values() {
  case $1 in
    *--suite=*) _offbench_list suites ;;
    *--model=*) _offbench_list models ;;
    *--benchmark=*) _offbench_list benchmarks ;;
    *--kernel=K*) "$program" list benchmarks 2>/dev/null | sed -n 's/,//g; s/^  kernel //p' ;;
    *--view=*) _offbench_section Views ;;
    *) _offbench_choices "$1" ;;
  esac
}

# What a command takes, given its line of usage.
_offbench_operands() {
  case $1 in
    *COMMAND*) _offbench_section Commands ;;
    *BENCHMARK*) _offbench_list benchmarks ;;
    *) _offbench_choices "$1" ;;
  esac
}

_offbench_complete() {
  local program=${COMP_WORDS[0]} word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]}
  local command='' kept='' help line offers
  [[ $program != \~/* ]] || program=$HOME/${program#*/}
  [[ $COMP_CWORD == 1 || $program == *-collector ]] || command=${COMP_WORDS[1]}
  help=$("$program" ${command:+"$command"} --help 2>/dev/null)

  # bash makes three words of --option=value, and zsh one.
  if [[ $word == = ]]; then
    word=''
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  elif [[ $word == --*=* ]]; then
    before=${word%%=*} kept=${word%%=*}= word=${word#*=}
  fi
  kept=$kept${word%"${word##*,}"} word=${word##*,}

  if line=$(grep -F -- "  $before=" <<<"$help"); then
    offers=$(_offbench_values "$line")
  elif [[ $word == -* ]]; then
    offers=$(sed -n 's/^  \(-., \)\{0,1\}\(--[a-z-]*\).*/\2/p' <<<"$help")
  else
    line=$(sed -n 2p <<<"$help")
    offers=$(_offbench_operands "$line")
    [[ $COMP_CWORD != 2 ]] || offers+=$(sed -n 's/.*\] \([a-z]*\) FILE.*/\1/p' <<<"$line")
  fi
  # With nothing to offer, the shell completes file names.
  # shellcheck disable=SC2207 # these are single words, and zsh has no mapfile
  COMPREPLY=($(tr ' ' '\n' <<<"$offers" | sort -u |
    kept=$kept word=$word awk 'NF && substr($0, 1, length(ENVIRON["word"])) == ENVIRON["word"] {
      print ENVIRON["kept"] $0 }'))
}

complete -o default -F _offbench_complete offbench offbench-collector
