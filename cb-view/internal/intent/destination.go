package intent

// Propose opens the change on a forge that has this address.
type Propose string

// Attach ties the change to the one on a forge that has this address.
type Attach string

// Visit opens a page of the destination's own host in a browser.
type Visit string

func (Propose) intent() {}
func (Attach) intent()  {}
func (Visit) intent()   {}
