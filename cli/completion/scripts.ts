// Each script hands the words up to the cursor to `slipway __complete`. That prints a line for each
// candidate, with a tab before its help, or FILES. So a script never needs renewing.

export const FILES = ":files";

const bash = `_slipway() {
  local line=\${COMP_LINE:0:COMP_POINT} words word
  # COMP_WORDS is also split at "=" and ":".
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=("")
  local current=\${words[\${#words[@]}-1]}
  local before=\${current%"$2"}
  COMPREPLY=()
  while IFS=$'\\t' read -r word _; do
    if [[ $word == ${FILES} ]]; then
      compopt -o default 2>/dev/null
      return
    fi
    COMPREPLY+=("\${word#"$before"}")
  done < <("$1" __complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -F _slipway slipway`;

const zsh = `#compdef slipway
_slipway() {
  local -a lines
  lines=(\${(f)"$($words[1] __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $lines[1] == ${FILES} ]]; then
    compset -P '--*='
    _files
  else
    lines=("\${(@)lines/$'\\t'/:}")
    _describe slipway lines
  fi
}
if [[ $funcstack[1] == _slipway ]]; then _slipway; else compdef _slipway slipway; fi`;

const fish = `function __slipway_complete
    set -l words (commandline -opc)
    set -l current (commandline -ct)
    set -l lines ($words[1] __complete -- $words[2..-1] "$current" 2>/dev/null)
    if test "$lines[1]" = ${FILES}
        __fish_complete_path "$current"
    else
        string join \\n -- $lines
    end
end
complete -c slipway -f -a '(__slipway_complete)'`;

export const SCRIPTS = { bash, zsh, fish };
