# Types a line and a tab into zsh, and prints what it lists and the line that results.
# usage: zsh offers.zsh FUNCTIONS_FOLDER LINE
zmodload zsh/zpty
export FOLDER=$1 TERM=dumb
zpty shell zsh -f -i
zpty -w shell 'fpath=($FOLDER $fpath); autoload compinit; compinit -u -d $PWD/zcompdump
unsetopt list_ambiguous; finish() { print -r -- $BUFFER; print FINI""SHED }; zle -N finish
bindkey "^B" finish; print REA""DY'
zpty -r shell screen '*READY*'
zpty -w -n shell $2$'\t\C-b'
zpty -r shell screen '*FINISHED*'
zpty -d shell
print -r -- $screen
