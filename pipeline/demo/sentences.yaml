# Model-written sentences. Each states a well-known fact, or speaks of a role and not a person.
# [head] and {tail} mark the entities; "| name" adds a picture from pictures.py.
# Within a split, a picture belongs to at most two rows.
train:
  author of:
    description: the head is the writer of the book, play or poem named by the tail
    sentences: |
      [Jane Austen] published {Pride and Prejudice} anonymously in 1813. | book
      {Moby-Dick} sold poorly while [Herman Melville] was alive.
      [Mary Shelley] began {Frankenstein} during a rainy summer by Lake Geneva.
      In {War and Peace}, [Leo Tolstoy] follows several families through the Napoleonic wars. | book
      The second part of {Don Quixote} appeared a year before [Cervantes] died.
      [Shakespeare]'s {Hamlet} is set in a Danish castle.
      [Franz Kafka] wrote {The Metamorphosis} in the autumn of 1912.
      Readers still argue over the ending of {Great Expectations}, by [Charles Dickens].
      [Dante] finished the {Divine Comedy} in exile.
      {Mrs Dalloway}, a novel by [Virginia Woolf], takes place on a single day.
      With {Les Misérables}, [Victor Hugo] gave a voice to the poor of Paris.
      [Murasaki Shikibu] wrote {The Tale of Genji} about a thousand years ago.
  composed by:
    description: the head is a piece of music, and the tail is its composer
    sentences: |
      [The Four Seasons] is a set of violin concertos by {Vivaldi}.
      {Mozart} completed [The Magic Flute] in the last year of his life.
      [Swan Lake] was the first ballet that {Tchaikovsky} scored.
      {Beethoven} was almost totally deaf when his [Ninth Symphony] was first played.
      {Handel} wrote the music of [Messiah] in a little over three weeks.
      Guitarists everywhere learn the [Concierto de Aranjuez] by {Joaquín Rodrigo}. | guitar
      {Ravel} built [Boléro] on one unchanging rhythm.
      [Carmen], the last opera of {Bizet}, shocked its first audience.
      {Gustav Holst} left the Earth out of his suite [The Planets]. | planet
      A clarinet opens {Gershwin}'s [Rhapsody in Blue].
      {Bach} dedicated his [Brandenburg Concertos] to a margrave.
      [Aida], with music by {Verdi}, had its premiere in Cairo.
  located in:
    description: the head is a building or a site that lies in the place named by the tail
    sentences: |
      The [Summer Palace] looks over a lake in the north-west of {Beijing}. | palace
      No trip to {Paris} is complete without the [Eiffel Tower]. | tower
      [Big Ben] has struck the hours in {London} since 1859. | clock
      The [Colosseum] stands in the centre of {Rome}.
      Visitors to {Agra} rise early to see the [Taj Mahal] at dawn.
      Several bus lines stop outside the [Prado] in {Madrid}. | bus
      [Machu Picchu] sits on a ridge high in the mountains of {Peru}. | mountain
      {Granada}'s [Alhambra] is known for its courtyards and fountains.
      The [Parthenon] can be seen from much of {Athens}.
      In {Cambodia}, the towers of [Angkor Wat] rise above a wide moat.
      [Central Park] covers a long rectangle of {Manhattan}.
      The [Hagia Sophia], in {Istanbul}, was finished in the year 537.
  born in:
    description: the head is a person, and the tail is the place of their birth
    sentences: |
      [Grace Hopper] was born in {New York City} in 1906. | hopper
      A native of {Warsaw}, [Marie Curie] moved to France to study.
      {Salzburg} is proud to be the birthplace of [Mozart].
      [Albert Einstein] was born in {Ulm}, but grew up in Munich.
      Born in {Málaga}, [Picasso] spent most of his life in France.
      [Napoleon] came into the world in {Ajaccio} in 1769.
      The house in {Bonn} where [Beethoven] was born is now a museum.
      [Galileo], who was born in {Pisa}, later taught in Padua.
      [Gandhi]'s life began in the coastal town of {Porbandar}.
      {Dublin}-born [Oscar Wilde] made his name in London.
      [Hans Christian Andersen] was born to a poor family in {Odense}.
      [Florence Nightingale] was named after {Florence}, the city of her birth.
  flows through:
    description: the head is a river that runs through the city or country named by the tail
    sentences: |
      Boats carry sightseers along the [Seine] through {Paris}. | boat
      The [Thames] winds through {London} on its way to the sea.
      {Budapest} lies on both banks of the [Danube]. | bridge
      The [Nile] runs north through {Egypt} to the Mediterranean.
      In {Florence}, the [Arno] burst its banks in 1966.
      The [Vltava] divides {Prague} in two.
      Pilgrims bathe where the [Ganges] passes through {Varanasi}.
      Barges follow the [Rhine] through {Cologne} day and night. | boat
      {Rome} grew up beside the [Tiber], which still runs through it.
      Most of the course of the [Amazon] lies in {Brazil}.
      The [Han River] cuts across {Seoul} from east to west.
      The [Liffey] flows through the middle of {Dublin}.
  made of:
    description: the head is a thing, and the tail is the material that it is made of
    sentences: |
      The [Eiffel Tower] was built from {wrought iron}. | tower
      The skin of the [Statue of Liberty] is thin {copper}.
      Michelangelo carved his [David] from one block of {marble}.
      The [rings of Saturn] consist mostly of {ice}. | planet
      The top of a [classical guitar] is often made of {spruce}. | guitar
      White {marble} covers the dome of the [Taj Mahal].
      The [Great Pyramid] is largely {limestone}.
      A [pencil lead] is really {graphite} mixed with clay.
      The [Liberty Bell] was cast in {bronze}.
      Blocks of {snow} form the walls of an [igloo].
      Goldsmiths hammered the [mask of Tutankhamun] out of {gold}.
      The [Forth Bridge] was one of the first great structures in {steel}. | bridge
  designed by:
    description: the head is a building or a structure, and the tail is its architect
    sentences: |
      {Antoni Gaudí} gave his last years to his design for the [Sagrada Família].
      The [Sydney Opera House] was designed by {Jørn Utzon}.
      [St Paul's Cathedral] is the masterpiece of {Christopher Wren}.
      {Frank Lloyd Wright} placed [Fallingwater] right above a waterfall.
      The [Louvre Pyramid], by {I. M. Pei}, opened in 1989.
      {Brunelleschi} devised the [dome of Florence Cathedral].
      {Augustus Pugin} drew the Gothic design of the [Elizabeth Tower] and its clock faces. | clock
      The [Villa Savoye] shows {Le Corbusier}'s five points of architecture.
      {Oscar Niemeyer} shaped the [Cathedral of Brasília] like a crown.
      The [Süleymaniye Mosque] is the work of the architect {Sinan}.
      {Thomas Jefferson} drew the plans of [Monticello] himself.
      The [Gateway Arch] was completed after the death of its architect, {Eero Saarinen}.
  discovered:
    description: the head is a person who first found the thing named by the tail
    sentences: |
      [Alexander Fleming] discovered {penicillin} on a mouldy dish.
      {Uranus} was spotted by [William Herschel] in 1781.
      [Marie Curie] and her husband found {radium} in pitchblende.
      [Wilhelm Röntgen] stumbled upon {X-rays} in 1895.
      In 1655, [Christiaan Huygens] discovered {Titan}, the largest moon of Saturn.
      The {electron} was identified by [J. J. Thomson].
      [Clyde Tombaugh] found {Pluto} by comparing photographs of the sky.
      [Howard Carter]'s discovery of the {tomb of Tutankhamun} made headlines in 1922.
      The {neutron} was unknown until [James Chadwick] detected it.
      [Galileo] saw {Ganymede} through his telescope in January 1610.
      [Henri Becquerel] came across {radioactivity} while studying uranium salts.
      {Ceres} was first seen by [Giuseppe Piazzi], in Palermo.
  works at:
    description: the head is a worker, and the tail is the place where they work
    sentences: |
      The [baker] starts her shift at the {bakery} before dawn. | loaf
      The [driver] has worked at the {bus depot} for ten years. | bus
      At the {botanical garden}, the [gardener] is paid to tend the dahlias. | dahlia
      The [nurse] is on duty at the {hospital} tonight.
      The {library} has just hired a new [librarian].
      Our [teacher] has a job at the {village school}.
      The [chef] runs the kitchen of a small {restaurant}.
      A [mechanic] employed by the {garage} changed the tyres.
      The [guide] earns a living showing visitors around the {palace}. | palace
      The {museum} has one [curator] on its staff.
      Every weekday, the [clerk] serves customers at the {post office}.
      The [welder] clocks in at the {shipyard} at seven.
  native to:
    description: the head is a plant or an animal that comes from the place named by the tail
    sentences: |
      The [dahlia] grows wild in the highlands of {Mexico}. | dahlia
      The [giant panda] lives wild only in {China}.
      {Australia} is the home of the [koala].
      [Lemurs] evolved in isolation on {Madagascar}.
      The [kiwi] is a flightless bird of {New Zealand}.
      The [potato] originally comes from the {Andes}.
      [Edelweiss] is native to the {Alps}. | mountain
      {California}'s [giant sequoias] can live for thousands of years.
      The [dodo] was found nowhere but on {Mauritius}.
      The wild forests of {Ethiopia} are where [arabica coffee] originated.
      The [Komodo dragon] is endemic to {Indonesia}.
      The [saguaro] occurs naturally only in the {Sonoran Desert}.
val:
  painted by:
    description: the head is a painting, and the tail is the artist who painted it
    sentences: |
      {Leonardo da Vinci} worked on the [Mona Lisa] for years.
      [The Starry Night] was painted by {Vincent van Gogh} in 1889.
      {Monet} showed small boats in a misty harbour in [Impression, Sunrise]. | boat
      {Rembrandt}'s [The Night Watch] hangs in Amsterdam.
      {Picasso} painted [The Old Guitarist] in his Blue Period. | guitar
      Soft watches droop in [The Persistence of Memory], by {Salvador Dalí}. | clock
      {Vermeer} used costly ultramarine for the [Girl with a Pearl Earring].
      In [Las Meninas], {Velázquez} included himself at the easel.
      {Edvard Munch} made several versions of [The Scream].
      [The Birth of Venus] is a canvas by {Botticelli}.
      {Gustav Klimt} covered much of [The Kiss] in gold leaf.
      [The Two Fridas] is a double self-portrait by {Frida Kahlo}.
  spoken in:
    description: the head is a language that people speak in the place named by the tail
    sentences: |
      On a bus in {Madrid} you will mostly hear [Spanish]. | bus
      Most people in {Brazil} speak [Portuguese].
      [Mandarin] is the everyday language of {Beijing}. | palace
      [Swahili] is understood all over {Tanzania}.
      In the mountain valleys of {Graubünden}, some villages still use [Romansh]. | mountain
      {Quebec} conducts its public life in [French].
      [Tamil] is the mother tongue of most people in {Chennai}.
      Visitors to {Barcelona} hear [Catalan] in shops and schools.
      Millions in {Peru} grow up speaking [Quechua].
      The official language of {Austria} is [German].
      [Persian] is spoken throughout {Iran}.
      Children in {Iceland} learn [Icelandic] at home and at school.
  married to:
    description: the head and the tail are or were husband and wife
    sentences: |
      [Marie Curie] shared a Nobel Prize with her husband, {Pierre Curie}.
      [Queen Victoria] married {Prince Albert} in 1840.
      [Grace Hopper] kept her surname after her marriage to {Vincent Hopper} ended. | hopper
      [Frida Kahlo] and {Diego Rivera} were married twice.
      [Napoleon] crowned his wife {Joséphine} in Notre-Dame.
      The wedding of [Ferdinand] and {Isabella} joined Aragon to Castile.
      [Shah Jahan] built a tomb for his wife {Mumtaz Mahal}.
      [Virginia Woolf] printed books with her husband {Leonard Woolf}. | book
      {Clara Wieck} became the wife of [Robert Schumann] against her father's wishes.
      At eighteen, [Shakespeare] wed {Anne Hathaway}.
      [Henry VIII] broke with Rome and married {Anne Boleyn}.
      [Abigail Adams] wrote hundreds of letters to her husband, {John Adams}.
  orbits:
    description: the head is a body in space that circles the one named by the tail
    sentences: |
      [Titan] circles {Saturn} once in about sixteen days. | planet
      The [Moon] goes around the {Earth} in under a month.
      {Jupiter}'s moon [Europa] hides an ocean under its ice.
      [Phobos] orbits {Mars} faster than the planet turns.
      [Mercury] needs just 88 days to travel around the {Sun}.
      [Triton] moves around {Neptune} backwards.
      The largest satellite of {Pluto} is [Charon].
      [Enceladus] sprays ice into space as it revolves around {Saturn}. | planet
      The [Hubble Space Telescope] has been circling the {Earth} since 1990.
      The orbit of [Halley's Comet] brings it close to the {Sun} about every 76 years.
      [Miranda] is one of the moons of {Uranus}.
      Volcanic [Io] is held in a tight orbit by {Jupiter}.
  ingredient of:
    description: the head is a food that goes into the dish named by the tail
    sentences: |
      The baker weighs out [flour] for the day's {bread}. | loaf
      {Pesto} gets its colour from fresh [basil].
      [Chickpeas] are the base of {hummus}.
      You cannot make an {omelette} without [eggs].
      Mash ripe [avocados] to make {guacamole}.
      Plenty of [butter] goes into a {brioche}. | loaf
      A pinch of [saffron] turns {paella} yellow.
      {Kimchi} is usually prepared from [cabbage].
      The recipe for {tiramisu} calls for [mascarpone].
      [Soybeans] are soaked and ground to make {tofu}.
      {Borscht} owes its deep red to [beetroot].
      {Marzipan} contains little besides [almonds] and sugar.
test:
  capital of:
    description: the head is the capital city of the country named by the tail
    sentences: |
      [Paris] is the capital of {France}. | tower
      {Australia} is governed from [Canberra], not from Sydney.
      [Nairobi], the capital of {Kenya}, has a national park at its edge.
      Blue buses criss-cross [Madrid], {Spain}'s capital. | bus
      Emperors built their palaces in [Beijing], still the capital of {China}. | palace
      The government of {Canada} has its seat in [Ottawa].
      [Brasília] became the capital of {Brazil} in 1960.
      Snowy peaks can be seen from [Kathmandu], the capital of {Nepal}. | mountain
      {Turkey} chose [Ankara] as its capital in 1923.
      [Wellington] has been {New Zealand}'s seat of government since 1865.
      Trams climb the hills of [Lisbon], the capital city of {Portugal}.
      {Japan} moved its capital from Kyoto to [Tokyo].
  crosses:
    description: the head is a bridge that spans the river or strait named by the tail
    sentences: |
      [Tower Bridge] spans the {Thames} beside the Tower of London. | bridge
      The [Brooklyn Bridge] carries traffic over the {East River}.
      Statues line the [Charles Bridge] on its way across the {Vltava}.
      Boats pass under the [Rialto Bridge], which arches over the {Grand Canal}. | boat
      Shops crowd the [Ponte Vecchio] where it crosses the {Arno}.
      The [Chain Bridge] links Buda and Pest across the {Danube}.
      The oldest standing bridge over the {Seine} in Paris is the [Pont Neuf].
      Trains cross the {Firth of Forth} on the [Forth Bridge].
      The [Millau Viaduct] runs high above the {Tarn}.
      Divers leap from the [Stari Most], the old arch over the {Neretva}.
      The [Howrah Bridge] takes commuters across the {Hooghly}.
      The {Douro} is spanned at Porto by the [Dom Luís I Bridge].
  invented:
    description: the head is a person who devised the thing named by the tail
    sentences: |
      [Christiaan Huygens] invented the {pendulum clock} in 1656. | clock
      The {telephone} was patented by [Alexander Graham Bell].
      [Alfred Nobel] made a fortune from his invention, {dynamite}.
      [Grace Hopper] created the {A-0 system}, an early compiler. | hopper
      Books became cheaper after [Gutenberg] devised his {printing press}. | book
      [Alessandro Volta] built the first {electric battery}.
      The {saxophone} is named after its inventor, [Adolphe Sax].
      [Benjamin Franklin] came up with the {lightning rod}.
      We owe the {stethoscope} to [René Laennec].
      [Josephine Cochrane] developed a {dishwasher} to spare her china.
      The {mercury thermometer} was the invention of [Daniel Fahrenheit].
      [Evangelista Torricelli] made the first {barometer} in the 1640s.
  plays:
    description: the head is a musician who plays the instrument named by the tail
    sentences: |
      [Andrés Segovia] played the {guitar} in concert halls around the world. | guitar
      [Louis Armstrong] was a master of the {trumpet}.
      Few have played the {violin} as fast as [Paganini].
      [Pablo Casals] practised the {cello} every day into old age.
      [Chopin] preferred to perform on the {piano} in small salons.
      [John Coltrane]'s {saxophone} solos could last for half an hour.
      [Ravi Shankar] brought his {sitar} to audiences in the West.
      In his own day, [Bach] was best known for playing the {organ}.
      [Benny Goodman] led his band from the {clarinet}.
      The [busker] strums a {ukulele} outside the station.
      [Frederick the Great] played the {flute} at his evening concerts.
      Behind the {drums} sat [Buddy Rich].
  founded:
    description: the head is a person who set up the company or institution named by the tail
    sentences: |
      [Henry Ford] founded the {Ford Motor Company} in 1903.
      The {Academy} in Athens was established by [Plato].
      [Clara Barton] set up the {American Red Cross} in 1881.
      [Walter Gropius] opened his new school, the {Bauhaus}, in Weimar.
      [Allen Lane] started {Penguin Books} to sell good paperbacks cheaply. | book
      {Lego} began in the workshop of its founder, [Ole Kirk Christiansen].
      [Thomas Jefferson] was proud of having founded the {University of Virginia}.
      [John Muir] and his friends formed the {Sierra Club} to protect the mountains. | mountain
      [Ignatius of Loyola] established the {Society of Jesus}.
      The {Salvation Army} was created by [William Booth] and his wife.
      [Rabindranath Tagore] founded {Visva-Bharati} at Santiniketan.
      [Enzo Ferrari] launched the racing team {Scuderia Ferrari} in 1929.
# The last one fits none of the test relations.
queries: |
  Electric buses now run through [Oslo], the capital of {Norway}. | bus
  The [Clifton Suspension Bridge] hangs high over the {Avon}.
  [Django Reinhardt] played the {guitar} despite two injured fingers.
  The {phonograph} was invented by [Thomas Edison] in 1877.
  The [gardener] watered the dahlias before the {rain} arrived. | dahlia
