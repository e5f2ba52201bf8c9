# cmake -DINPUT=file -DOUTPUT=file -P Embed.cmake writes a file's bytes as the
# elements of a C array.
file(READ "${INPUT}" hex HEX)
string(REGEX REPLACE "(..)" "0x\\1," elements "${hex}")
file(WRITE "${OUTPUT}" "${elements}\n")
