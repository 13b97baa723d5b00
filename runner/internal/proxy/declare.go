package proxy

// declare follows the methods that change the topology, and ignores all others.
func (ch *channel) declare(id method, args *fields) {
	var d Declaration
	var passive, noWait bool
	// Each starts with a reserved field and a name.
	named := func(as DeclareMethod) {
		args.short()
		d.Method, d.Name = as, args.name()
	}
	binding := func(as DeclareMethod) {
		named(as)
		d.Source, d.Key = args.name(), args.name()
		noWait = id != queueUnbind && args.bits()[0]
		d.Arguments = args.arguments()
	}
	switch id {
	case queueDeclare:
		named(QueueDeclare)
		bits := args.bits()
		passive, d.Durable, d.Exclusive, d.AutoDelete, noWait = bits[0], bits[1], bits[2], bits[3], bits[4]
		d.Arguments = args.arguments()
	case exchangeDeclare:
		named(ExchangeDeclare)
		d.Type = args.name()
		bits := args.bits()
		passive, d.Durable, d.AutoDelete, noWait = bits[0], bits[1], bits[2], bits[4]
		d.Arguments = args.arguments()
	case queueDelete:
		named(QueueDelete)
		noWait = args.bits()[2]
	case exchangeDelete:
		named(ExchangeDelete)
		noWait = args.bits()[1]
	case queueBind:
		binding(QueueBind)
	case queueUnbind:
		binding(QueueUnbind)
	case exchangeBind:
		binding(ExchangeBind)
	case exchangeUnbind:
		binding(ExchangeUnbind)
	default:
		return
	}
	if args.bad {
		return
	}
	ch.ask(id, noWait, func(answer fields) {
		ch.fillNames(&d, answer)
		// With no-wait, nobody learns the name that the broker makes.
		if !passive && d.Name != "" {
			ch.watcher.Declared(d)
		}
	})
}

// fillNames puts in what the client has left to the broker.
func (ch *channel) fillNames(d *Declaration, answer fields) {
	switch d.Method {
	case QueueDeclare:
		if d.Name == "" {
			d.Name = answer.name()
		}
		ch.lastQueue = d.Name
	case QueueBind, QueueUnbind:
		if d.Name == "" && d.Key == "" {
			d.Key = ch.lastQueue
		}
		fallthrough
	case QueueDelete:
		d.Name = ch.queueNamed(d.Name)
	}
}
