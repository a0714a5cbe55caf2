/** The whole answer where a file's name belongs, which shells complete better themselves. */
export const FILES = ':files';

// Each script hands the words up to the cursor to `glassmesh __complete`, and gets lines of `WORD<tab>DESCRIPTION`.
// None lets the shell expand an answer.

const bash = `_glassmesh() {
  local words line word=\${COMP_WORDS[COMP_CWORD]}
  # COMP_WORDS is also split at = and :, which would cut up a URL.
  IFS=$' \\t' read -ra words <<< "\${COMP_LINE:0:COMP_POINT}."
  words[\${#words[@]}-1]=\${words[\${#words[@]}-1]%.}
  [[ $word == = ]] && word=
  COMPREPLY=()
  while IFS= read -r line; do
    if [[ $line == ${FILES} ]]; then
      compopt -o filenames 2>/dev/null
      while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen -f -- "$word")
    else
      line=\${line%%$'\\t'*}
      COMPREPLY+=("\${line#--*=}")
    fi
  done < <(glassmesh __complete -- "\${words[@]:1}" 2>/dev/null)
}
complete -F _glassmesh glassmesh
`;

const zsh = `_glassmesh() {
  local -a lines
  lines=(\${(f)"$(glassmesh __complete -- "\${(@Q)words[2,CURRENT]}" 2>/dev/null)"})
  if [[ $lines == ${FILES} ]]; then
    compset -P '--*='
    _files
  else
    lines=(\${\${lines//:/\\\\:}/$'\\t'/:})
    _describe glassmesh lines
  fi
}
compdef _glassmesh glassmesh
`;

const fish = `function __glassmesh_complete
  set -l word (commandline -ct)
  set -l lines (glassmesh __complete -- (commandline -opc)[2..] "$word" 2>/dev/null)
  if test "$lines" = ${FILES}
    set -l flag (string match -r -- '^--[^=]*=' "$word")
    string join -- \\n "$flag"(__fish_complete_path (string replace -r -- '^--[^=]*=' '' "$word"))
  else
    string join -- \\n $lines
  end
end
complete -c glassmesh -f -a '(__glassmesh_complete)'
`;

export const SCRIPTS = { bash, zsh, fish };
