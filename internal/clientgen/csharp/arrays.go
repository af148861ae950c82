package csharp

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// This file declares a struct for each length of array, because a Go array is copied by value and a C# array is not.

// chunkLength is the longest array that has a field for each element. A longer array is made of such arrays.
const chunkLength = 32

func (c *client) useArray(length int) {
	c.arrayLengths[length] = true
	if length > chunkLength {
		c.arrayLengths[chunkLength] = true
		c.arrayLengths[length/chunkLength] = true
	}
	if length > chunkLength && length%chunkLength > 0 {
		c.arrayLengths[length%chunkLength] = true
	}
}

func (c *client) declareArrays() (declarations []string) {
	var accessors []string
	for _, length := range slices.Sorted(maps.Keys(c.arrayLengths)) {
		name := "Array" + integer(length) + "<T>"
		heading := fmt.Sprintf("%s partial struct %s : global::System.Collections.Generic.IReadOnlyList<T>, "+
			"global::System.IEquatable<%[2]s>", c.access, name)
		members := slices.Concat(
			[]string{strings.NewReplacer("$LENGTH", integer(length), "$TYPE", name).Replace(arrayMembers)},
			equalityOperators(name))
		fields, statements := arrayStorage(length)
		if len(fields) > 0 {
			members = append(members, strings.Join(fields, "\n"))
		}
		comment := fmt.Sprintf("Go's array of length %d. It is a value, so an assignment copies the elements.", length)
		declarations = append(declarations, documented(comment, spacedBlock(heading, members...)))
		accessors = append(accessors, documented("Returns a reference to an element, through which it can be changed.",
			block("public static ref T At<T>(this ref "+name+" array, int index)", statements...)))
	}
	return append(declarations, spacedBlock(c.access+" static class "+arraysName, accessors...))
}

// arrayStorage returns the fields of an array, and the statements that return a reference to one element.
func arrayStorage(length int) (fields, statements []string) {
	const refuse = "throw new global::System.ArgumentOutOfRangeException(nameof(index));"
	if length <= chunkLength {
		var cases []string
		for i := range length {
			fields = append(fields, fmt.Sprintf("internal T E%d;", i))
			cases = append(cases, fmt.Sprintf("case %d: return ref array.E%[1]d;", i))
		}
		return fields, []string{block("switch (index)", append(cases, "default: "+refuse)...)}
	}
	chunks := length / chunkLength
	fields = []string{fmt.Sprintf("internal Array%d<Array%d<T>> Chunks;", chunks, chunkLength)}
	if rest := length % chunkLength; rest > 0 {
		fields = append(fields, fmt.Sprintf("internal Array%d<T> Rest;", rest))
		statements = []string{block(fmt.Sprintf("if (index >= %d)", length-rest),
			fmt.Sprintf("return ref array.Rest.At(index - %d);", length-rest))}
	}
	inChunk := fmt.Sprintf("return ref array.Chunks.At(index / %d).At(index %% %[1]d);", chunkLength)
	return fields, append(statements, inChunk)
}

const arrayMembers = `/// <summary>Makes an array that starts with some elements. The others are zero.</summary>
public Array$LENGTH(params T[] elements)
{
    this = default;
    for (int i = 0; i < elements.Length; i++)
    {
        this[i] = elements[i];
    }
}

public readonly int Count => $LENGTH;

public T this[int index]
{
    get => this.At(index);
    set => this.At(index) = value;
}

public readonly global::Netgen.ArrayEnumerator<$TYPE, T> GetEnumerator() => new(this);

global::System.Collections.Generic.IEnumerator<T> global::System.Collections.Generic.IEnumerable<T>.GetEnumerator() =>
    GetEnumerator();

global::System.Collections.IEnumerator global::System.Collections.IEnumerable.GetEnumerator() => GetEnumerator();

public readonly bool Equals($TYPE other) => GetEnumerator().HasElementsOf(other);

public override readonly int GetHashCode() => GetEnumerator().HashElements();`
