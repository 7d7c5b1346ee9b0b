#compdef ferry

local -a commands=(
    'info:list the devices'
    'check:run a program, and report its pointer mistakes'
    'lint:find pointer mistakes in source'
    'layout:compare structs across targets'
    'gen:write descriptions, or OpenCL declarations, from a header'
)
if ((CURRENT == 2)); then
    _describe command commands
    compadd -- --help --version
    return
fi

local help='--help[show the help]' json='--json[report as JSON]'
local build='-p[take flags from compile_commands.json]:build folder:_files -/'
shift words
((CURRENT--))
case $words[1] in
info)
    _arguments $help $json
    ;;
check)
    _arguments -S $help $json '--log-file[report to a file]:log:_files' \
        '*--suppressions[leave out known findings]:suppressions:_files' '(-)*::program:_normal'
    ;;
lint)
    _arguments -S $help $json $build '--sarif[report as SARIF]' \
        '*--exclude[leave out files and folders]:pattern:_files' \
        '*--only[report only this kind]:kind:' '--timeout[give up on a file]:seconds:' \
        '*:source:_files'
    ;;
layout)
    _arguments -S $help $json $build \
        '*--target[compare with this target]:triple:(host spir spir64)' \
        '--host[the host, if it is not this machine]:triple:' \
        '*--type[only this struct]:name:' '*:source:_files'
    ;;
gen)
    _arguments -S $help $build '--opencl[print OpenCL declarations]' \
        '*--type[only this type]:name:' '*:header:_files'
    ;;
esac
